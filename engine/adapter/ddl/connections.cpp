#include "adapter/ddl/connections.h"

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "connectors/postgres/endpoint.h"
#include "core/overloaded.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "sql/parser/parser.h"
#include "sql/parser/secrets.h"

namespace tideline::adapter {
namespace {

using Service = ast::CreateConnection::Kind;

struct ConnectionOption {
    enum class Use : std::uint8_t {
        Address,  ///< It must be given.
        Setting,
        Password,  ///< It must name a secret.
    };

    Service service;
    std::string_view name;
    std::string_view target;  ///< The connector's own option, or libpq's keyword.
    Use use = Use::Setting;
    std::vector<std::string_view> choices{};
};

const std::vector<ConnectionOption>& connection_options() {
    using enum ConnectionOption::Use;
    static const std::vector<ConnectionOption> all{
        {Service::Kafka, "brokers", "", Address},
        {Service::Kafka,
         "security protocol",
         "security_protocol",
         Setting,
         {"plaintext", "ssl", "sasl_plaintext", "sasl_ssl"}},
        {Service::Kafka,
         "sasl mechanisms",
         "sasl_mechanisms",
         Setting,
         {"plain", "scram-sha-256", "scram-sha-512"}},
        {Service::Kafka, "sasl username", "sasl_username"},
        {Service::Kafka, "sasl password", "sasl_password", Password},
        {Service::Postgres, "host", "host", Address},
        {Service::Postgres, "port", "port"},
        {Service::Postgres, "user", "user"},
        {Service::Postgres, "password", "password", Password},
        {Service::Postgres, "database", "dbname"},
        {Service::Postgres,
         "ssl mode",
         "sslmode",
         Setting,
         {"disable", "allow", "prefer", "require", "verify_ca", "verify_full"}},
        {Service::Registry, "url", "", Address},
        {Service::Registry, "username", "registry_username"},
        {Service::Registry, "password", "registry_password", Password},
    };
    return all;
}

std::string_view phrase_for(Service service) {
    return ast::CreateConnection::kPhrases.at(static_cast<std::size_t>(service));
}

const ConnectionOption& connection_option(Service service, const std::string& name,
                                          ast::Position position = {}) {
    std::vector<std::string> names;
    for (const ConnectionOption& known : connection_options()) {
        if (known.service != service) continue;
        if (known.name == name) return known;
        names.push_back(ascii::uppered(known.name));
    }
    throw unsupported(fmt::format("the option {} in this connection", ascii::uppered(name)))
        .with_detail(fmt::format("The options here are: {}.", fmt::join(names, ", ")))
        .at(position);
}

catalog::Connection::Option checked_option(const Draft& draft, Service service, const ast::Option& option) {
    std::string name = option.secret ? option.name.substr(0, option.name.rfind(' ')) : option.name;
    if (name == "broker") name = "brokers";
    const ConnectionOption& known = connection_option(service, name, option.position);
    const auto refusal = [&](std::string_view wanted) {
        return Error(sqlstate::kInvalidParameterValue, "{} must {}", ascii::uppered(name), wanted)
            .at(option.position);
    };
    if (known.use == ConnectionOption::Use::Password) {
        if (!option.secret)
            throw refusal("name a secret")
                .with_hint("Make one with CREATE SECRET, and write SECRET and its name.");
        return {name, "", resolve_on_path(draft, *option.secret, catalog::Kind::Secret).id};
    }
    if (option.secret) throw refusal("be given as it is, since it is shown");
    const bool has_login = known.use == ConnectionOption::Use::Address &&
                           option.value.find('@') != std::string::npos && option.value.front() != '@';
    if (has_login || !sql::find_secrets(quote_literal(option.value)).empty())
        throw refusal("have no login in it");
    if (!known.choices.empty() && std::ranges::count(known.choices, ascii::lowered(option.value)) == 0)
        throw refusal(fmt::format("be '{}'", fmt::join(known.choices, "' or '")));
    if (option.value.empty() || (name == "port" && !std::ranges::all_of(option.value, ascii::is_digit)))
        throw refusal(name == "port" ? "be a number" : "not be empty");
    return {name, option.value};
}

/// Writes the settings of connections and secrets into one statement's options.
class ConnectionResolver {
public:
    ConnectionResolver(const Draft& draft, ast::Options& options, catalog::Needs& needs)
        : draft_(draft), options_(options), needs_(needs) {
        for (ast::Option& option : options_) {
            if (const std::optional<ast::Name> name = std::exchange(option.secret, {}))
                option = refer_to(resolve_on_path(draft_, *name, catalog::Kind::Secret),
                                  option.name.substr(0, option.name.rfind(' ')), option.position);
        }
    }

    void operator()(ast::KafkaConnector& kafka) {
        if (!kafka.connection) return;
        kafka.broker = take_in(*std::exchange(kafka.connection, {}), Service::Kafka);
        // As in Materialize, a connection is encrypted unless it says otherwise.
        if (find_option(options_, "security_protocol") == nullptr &&
            find_option(options_, "sasl_username") == nullptr)
            options_.push_back({"security_protocol", "ssl"});
    }
    void operator()(OneOf<ast::PostgresConnector, ast::PostgresDestination> auto& postgres) {
        if (postgres.connection)
            postgres.conninfo = take_in(*std::exchange(postgres.connection, {}), Service::Postgres);
    }
    template <class Other>
        requires(!OneOf<Other, ast::PostgresConnector, ast::PostgresDestination>)
    void operator()(Other& /*connector*/) {}

    /// Adds its options, and gives its address.
    std::string take_in(const ast::Name& name, Service service) {
        const catalog::Object& object = resolve_on_path(draft_, name, catalog::Kind::Connection);
        const catalog::Connection& connection = *object.as<catalog::Connection>();
        if (connection.service != phrase_for(service)) {
            throw Error(sqlstate::kWrongObjectType, "{} is to {}, and not to {}", object.title(),
                        ascii::uppered(connection.service), ascii::uppered(phrase_for(service)))
                .at(name.position);
        }
        // A key and a value may name the same registry.
        const bool is_new = std::ranges::count(needs_, object.id, &catalog::Need::id) == 0;
        if (is_new) needs_.push_back({object.id});
        std::string address;
        for (auto [option, value, secret] : connection.options) {
            const std::string target(connection_option(service, option).target);
            if (service == Service::Postgres && !secret) {
                if (target == "sslmode") std::ranges::replace(value = ascii::lowered(value), '_', '-');
                connectors::postgres::append_setting(address, target, value);
            } else if (target.empty()) {
                address = value;
            } else if (is_new) {
                check_is_not_given(target, object, name.position);
                options_.push_back(secret ? refer_to(draft_.catalog.get(*secret), target, name.position)
                                          : ast::Option{target, value, name.position});
            }
        }
        return address;
    }

private:
    void check_is_not_given(const std::string& option, const catalog::Object& connection,
                            ast::Position position) const {
        if (find_option(options_, option) == nullptr && find_option(options_, option + " secret") == nullptr)
            return;
        throw Error(sqlstate::kSyntaxError, "option \"{}\" is already given by {}", option,
                    connection.title())
            .at(position);
    }

    /// By its key, which preparing the connector exchanges for one of its own.
    ast::Option refer_to(const catalog::Object& object, const std::string& option, ast::Position position) {
        object.check_usable();
        const catalog::Secret& secret = *object.as<catalog::Secret>();
        if (secret.secrets.empty()) {
            throw Error(sqlstate::kUndefinedObject, "the value of {} is not stored here", object.title())
                .with_hint("Give it again, with ALTER SECRET.")
                .at(position);
        }
        needs_.push_back({object.id, option});
        return {option + " secret", secret.key, position};
    }

    const Draft& draft_;
    ast::Options& options_;
    catalog::Needs& needs_;
};

}  // namespace

Resolved<ast::CreateSource> resolve_connections(const Draft& draft, const ast::CreateSource& statement) {
    Resolved<ast::CreateSource> resolved{statement};
    ast::CreateSource& source = resolved.statement;
    ConnectionResolver resolver(draft, source.options, resolved.needs);
    std::visit(resolver, source.connector);
    for (std::optional<ast::Format>* format : {&source.key_format, &source.format}) {
        if (const auto registry = *format ? std::exchange((*format)->registry_connection, {}) : std::nullopt)
            (*format)->argument = resolver.take_in(*registry, Service::Registry);
    }
    return resolved;
}

Resolved<ast::CreateSink> resolve_connections(const Draft& draft, const ast::CreateSink& statement) {
    Resolved<ast::CreateSink> resolved{statement};
    ast::CreateSink& sink = resolved.statement;
    ConnectionResolver resolver(draft, sink.options, resolved.needs);
    std::visit(resolver, sink.destination);
    if (const auto registry = std::exchange(sink.format.registry_connection, {}))
        sink.format.registry = resolver.take_in(*registry, Service::Registry);
    return resolved;
}

const catalog::Object& resolve_on_path(const Draft& draft, const ast::Name& name, catalog::Kind kind) try {
    const catalog::Name found =
        draft.catalog.resolve(name.schema, name.name, to_string(kind), draft.search_path).name;
    const catalog::Object& object =
        resolve_object(draft.catalog, {found.schema, found.name, name.position}, kind);
    object.check_usable();
    return object;
} catch (Error& error) {
    throw std::move(error).at(name.position);
}

catalog::Object plan_connection(const Draft& draft, const ast::CreateConnection& statement) {
    catalog::Connection connection{std::string(phrase_for(statement.kind))};
    std::vector<ObjectId> secrets;
    const auto count = [&](std::string_view name) {
        return std::ranges::count(connection.options, name, &catalog::Connection::Option::name);
    };
    for (const ast::Option& given : statement.options) {
        const catalog::Connection::Option& option =
            connection.options.emplace_back(checked_option(draft, statement.kind, given));
        if (count(option.name) > 1) throw sql::repeated_option(option.name).at(given.position);
        if (option.secret) secrets.push_back(*option.secret);
    }
    for (const ConnectionOption& known : connection_options()) {
        if (known.service == statement.kind && known.use == ConnectionOption::Use::Address &&
            count(known.name) == 0)
            throw Error(sqlstate::kSyntaxError, "the connection needs {}", ascii::uppered(known.name))
                .at(statement.name.position);
    }
    return {.details = std::move(connection), .uses = std::move(secrets)};
}

std::string connection_statement(const catalog::Name& name, const catalog::Connection& connection,
                                 const catalog::Catalog& catalog) {
    std::vector<std::string> options;
    options.reserve(connection.options.size());
    for (const auto& [option, value, secret] : connection.options) {
        options.push_back(
            ascii::uppered(option) + " " +
            (secret ? "SECRET " + catalog.get(*secret).name.to_qualified_sql() : quote_literal(value)));
    }
    return fmt::format("CREATE CONNECTION {} TO {} ({})", name.to_sql(), ascii::uppered(connection.service),
                       fmt::join(options, ", "));
}

std::string plan_statement(Draft& draft, const ast::CreateConnection& statement,
                           const std::string& /*text*/) {
    const catalog::Name name = full_name(statement.name);
    catalog::Object connection = plan_connection(draft, statement);
    const std::string text = connection_statement(name, *connection.as<catalog::Connection>(), draft.catalog);
    if (should_create(draft, statement, catalog::Kind::Connection, text))
        create_or_replace(draft, name,
                          [&] { add_object(draft, new_definition(draft, name, text), connection); });
    return "CREATE CONNECTION";
}

}  // namespace tideline::adapter
