#include "connectors/definition.h"

#include <fmt/ranges.h>

#include <random>

#include "connectors/record.h"
#include "core/spelling.h"
#include "core/values/text_form.h"
#include "core/values/times/interval.h"
#include "expr/coercion.h"

namespace tideline::connectors {

namespace {

std::string without_secret_suffix(const std::string& name) {
    return name.substr(0, name.size() - (name.ends_with(kSecretSuffix) ? kSecretSuffix.size() : 0));
}

}  // namespace

std::string random_key() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

const std::string& Secret::reveal() const {
    if (value_) return *value_;
    throw Outage(
        fmt::format("the secret for {} is no longer stored; create the source again with it", option_));
}

SourceOptions::SourceOptions(sql::ast::Options options, const std::vector<std::string>& known)
    : options_(std::move(options)) {
    std::vector<std::string> names;
    std::ranges::transform(known, std::back_inserter(names), without_secret_suffix);
    for (const sql::ast::Option& option : options_) {
        if (std::ranges::count(known, option.name) + std::ranges::count(names, option.name) > 0) continue;
        if (option.name == "epoch_ms_timeline") {
            throw Error(sqlstate::kInvalidParameterValue,
                        "epoch_ms_timeline applies only to a source with ENVELOPE MATERIALIZE")
                .with_hint("This source already stamps its records with Unix milliseconds.")
                .at(option.position);
        }
        throw Error(sqlstate::kInvalidParameterValue, "unknown option \"{}\"", option.name)
            .with_detail(fmt::format("The options here are: {}.", fmt::join(names, ", ")))
            .with_hint(suggest_near_misses(option.name, names))
            .at(option.position);
    }
}

const sql::ast::Option* SourceOptions::find(std::string_view name) const {
    const auto found = std::ranges::find(options_, name, &sql::ast::Option::name);
    return found == options_.end() ? nullptr : &*found;
}

std::optional<Value> SourceOptions::value(std::string_view name, const Type& type) const {
    const sql::ast::Option* option = find(name);
    if (option == nullptr) return std::nullopt;
    try {
        return parse_value(type, option->value);
    } catch (const Error&) {
        throw invalid(name, "of type " + type.name());
    }
}

std::optional<std::string> SourceOptions::text(std::string_view name) const {
    const sql::ast::Option* option = find(name);
    return option == nullptr ? std::nullopt : std::optional(option->value);
}

std::optional<bool> SourceOptions::flag(std::string_view name) const {
    const auto given = value(name, TypeId::Boolean);
    return given ? std::optional(given->word() != 0) : std::nullopt;
}

std::optional<Word> SourceOptions::number(std::string_view name, Word least, Word most) const {
    const auto given = value(name, TypeId::BigInt);
    if (!given) return std::nullopt;
    if (given->word() < least || given->word() > most)
        throw invalid(name, fmt::format("from {} to {}", least, most));
    return given->word();
}

std::optional<Word> SourceOptions::milliseconds(std::string_view name) const {
    const auto given = value(name, TypeId::Interval);
    if (!given) return std::nullopt;
    constexpr Word kHourMicros = 3'600'000'000;
    const Int128 micros = Interval::decode(given->bytes()).span();
    if (micros < 1000 || micros > kHourMicros || micros % 1000 != 0)
        throw invalid(name, "whole milliseconds, from 1 ms to 1 hour");
    return static_cast<Word>(micros / 1000);
}

std::optional<std::size_t> SourceOptions::choice(std::string_view name,
                                                 std::span<const std::string_view> choices) const {
    const sql::ast::Option* option = find(name);
    if (option == nullptr) return std::nullopt;
    const auto found = std::ranges::find(choices, ascii::lowered(option->value));
    if (found == choices.end()) throw invalid(name, fmt::format("'{}'", fmt::join(choices, "' or '")));
    return found - choices.begin();
}

Error SourceOptions::invalid(std::string_view name, std::string_view requirement) const {
    const sql::ast::Option& option = *find(name);
    return Error(sqlstate::kInvalidParameterValue, "option \"{}\" must be {}, not {}", name, requirement,
                 quote_literal(option.value))
        .at(option.position);
}

std::optional<Secret> SourceOptions::take_secret(const std::string& name, const Preparation& preparation,
                                                 PreparedSource& prepared) {
    const std::string reference = name + std::string(kSecretSuffix);
    const auto given = std::ranges::find(options_, name, &sql::ast::Option::name);
    const sql::ast::Option* stored = find(reference);
    if (given == options_.end() && stored == nullptr) return std::nullopt;
    if (given != options_.end() && stored != nullptr)
        throw Error(sqlstate::kSyntaxError, "option \"{}\" is given more than once", name)
            .at(stored->position);

    std::optional<std::string> value;
    if (stored == nullptr) {
        value = given->value;
    } else if (preparation.find_secret) {
        value = preparation.find_secret(stored->value);
    }
    if (preparation.is_saved) return Secret(name, std::move(value));
    if (!value) {
        throw Error(sqlstate::kUndefinedObject, "the secret for {} is not stored here", name)
            .with_hint("Give the value itself in place of SECRET and its key.")
            .at(stored->position);
    }
    // Each source gets a key of its own, so that dropping one cannot take away another's secret.
    sql::ast::Option& option =
        *std::ranges::find(options_, stored != nullptr ? reference : name, &sql::ast::Option::name);
    option.name = reference;
    // It is random, so that no definition from elsewhere can name one of this user's secrets.
    option.value = random_key();
    prepared.secrets[option.value] = *value;
    return Secret(name, std::move(value));
}

void SourceOptions::settle(std::string_view name, std::string value) {
    if (find(name) == nullptr) options_.push_back({std::string(name), std::move(value)});
}

std::string SourceOptions::with_clause() const {
    std::vector<std::string> items;
    for (const sql::ast::Option& option : options_) {
        const std::string name = without_secret_suffix(option.name);
        const std::string lead = name + (name == option.name ? " = " : " SECRET ");
        items.push_back((name == "retain history" ? "RETAIN HISTORY FOR " : lead) +
                        quote_literal(option.value));
    }
    return items.empty() ? "" : fmt::format(" WITH ({})", fmt::join(items, ", "));
}

std::string SourceOptions::keyword_list() const {
    std::vector<std::string> items;
    for (const sql::ast::Option& option : options_)
        items.push_back(ascii::uppered(option.name) + " " + quote_literal(option.value));
    return fmt::format("({})", fmt::join(items, ", "));
}

std::vector<std::string> with_common_options(std::vector<std::string> own) {
    own.insert(own.end(), {"timeline", "retain history"});
    return own;
}

void judge_volatility(const SourceOptions& options, std::string_view thing, std::string_view risk,
                      PreparedSource& prepared) {
    constexpr std::array<std::string_view, 2> kDeclarations{"volatile", "nonvolatile"};
    const auto declared = options.choice("volatility", kDeclarations);
    if (!declared) {
        prepared.volatility_reason = fmt::format(
            "A {} can be {}, so a restart may not replay the same rows; declare WITH (volatility = "
            "'nonvolatile') if it is only ever appended to.",
            thing, risk);
    } else if (kDeclarations.at(*declared) == "volatile") {
        prepared.volatility = catalog::Volatility::Volatile;
        prepared.volatility_reason = fmt::format(
            "The {} is declared volatile: it may be rewritten, so a restart cannot replay the same rows.",
            thing);
    } else {
        prepared.volatility = catalog::Volatility::Nonvolatile;
        prepared.volatility_reason = fmt::format(
            "The {} is declared nonvolatile: it is only ever appended to, so a restart replays the same "
            "rows in the same order.",
            thing);
    }
}

SourceColumns declared_columns(const std::vector<sql::ast::ColumnDefinition>& definitions) {
    SourceColumns columns;
    for (const sql::ast::ColumnDefinition& definition : definitions) {
        const sql::ast::Name& name = definition.name;
        if (std::ranges::count(columns, name.name, &SourceColumn::name) > 0) {
            throw Error(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", name.name)
                .at(name.position);
        }
        SourceColumn& column =
            columns.emplace_back(SourceColumn{.name = name.name, .not_null = definition.not_null});
        if (!definition.type) continue;
        try {
            const Type type = expr::named_type(definition.type->name, definition.type->modifiers);
            column.type = definition.type->array ? Type::array_of(type) : type;
            expr::check_column_type({column.name, column.type});
        } catch (Error& error) {
            throw std::move(error).at(definition.type->position);
        }
    }
    return columns;
}

void require_types(const SourceColumns& columns) {
    for (const SourceColumn& column : columns) {
        if (!column.type.is(TypeId::Unknown)) continue;
        throw Error(sqlstate::kIndeterminateDatatype, "column \"{}\" needs a type", column.name)
            .with_detail("There is no data yet to infer one from.");
    }
}

void refuse_decoding_clauses(const sql::ast::CreateSource& statement, std::string_view source,
                             bool takes_columns) {
    const auto refuse = [&](std::string_view clause, sql::ast::Position position) {
        throw Error(sqlstate::kSyntaxError, "{} takes no {}", source, clause).at(position);
    };
    if (!takes_columns && !statement.columns.empty())
        refuse("columns", statement.columns.front().name.position);
    if (statement.format) refuse("FORMAT", statement.format->position);
    if (!statement.inclusions.empty()) refuse("INCLUDE", statement.inclusions.front().position);
    if (statement.envelope.kind != sql::ast::EnvelopeClause::Kind::None)
        refuse("ENVELOPE", statement.envelope.position);
}

std::string column_list(const SourceColumns& columns) {
    std::vector<std::string> listed;
    for (const SourceColumn& column : columns) {
        listed.push_back(fmt::format("{} {}{}", quote_identifier(column.name), column.type.short_name(),
                                     column.not_null ? " NOT NULL" : ""));
    }
    return listed.empty() ? "" : fmt::format(" ({})", fmt::join(listed, ", "));
}

std::string definition_head(const sql::ast::CreateSource& statement, const SourceColumns& columns) {
    const sql::ast::Name& name = statement.name;
    return fmt::format("CREATE {}SOURCE {}{}{}", statement.materialized ? "MATERIALIZED " : "",
                       name.schema.empty() ? "" : quote_identifier(name.schema) + ".",
                       quote_identifier(name.name), column_list(columns));
}

}  // namespace tideline::connectors
