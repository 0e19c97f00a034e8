#include "connectors/options.h"

#include <fmt/ranges.h>

#include <random>

#include "connectors/record.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/text_form.h"
#include "core/values/times/interval.h"
#include "sql/parser/parser.h"
#include "sql/parser/secrets.h"

namespace tideline::connectors {

namespace {

/// What the parser makes of `name SECRET 'key'`.
constexpr std::string_view kSecretSuffix = " secret";
constexpr std::size_t kKeyDigits = 32;

std::string without_secret_suffix(const std::string& name) {
    return name.substr(0, name.size() - (name.ends_with(kSecretSuffix) ? kSecretSuffix.size() : 0));
}

}  // namespace

std::string random_key() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::string RenewedSecrets::next_key(const std::string& key) {
    return key.substr(0, kKeyDigits) + random_key().substr(0, kKeyDigits / 4);
}

void RenewedSecrets::set(const std::string& key, const std::string& value) {
    const std::scoped_lock lock(mutex_);
    values_[key.substr(0, kKeyDigits)] = value;
}

std::optional<std::string> RenewedSecrets::find(const std::string& key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = values_.find(key.substr(0, kKeyDigits));
    return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::string Secret::reveal() const {
    if (const auto renewed = renewed_ ? renewed_->find(key_) : std::nullopt) return *renewed;
    if (value_) return *value_;
    throw Outage(
        fmt::format("the secret for {} is no longer stored; create the source again with it", option_));
}

KnownOption secret_option(const char* name) {
    KnownOption option(name);
    if (sql::find_secrets(option.name + " = 'value'").empty())
        throw Error(sqlstate::kInternalError, "the secret option {} would be shown in logs", name);
    option.is_secret = true;
    return option;
}

OptionTable operator+(OptionTable first, const OptionTable& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

OptionTable with_common_options(OptionTable own) {
    return std::move(own) + OptionTable{"timeline", "retain history", "retain rows", "idle_timeout"};
}

Time duration_option(const sql::ast::Options& options, std::string_view name) {
    constexpr Int128 kLongestMs = Int128{1} << 48;
    const auto option = std::ranges::find(options, name, &sql::ast::Option::name);
    if (option == options.end()) return 0;
    try {
        const Int128 milliseconds = Interval::parse(option->value).span() / 1000;
        if (milliseconds > 0 && milliseconds < kLongestMs) return static_cast<Time>(milliseconds);
    } catch (Error& error) {
        error.position = option->position;
        throw;
    }
    throw Error(sqlstate::kInvalidParameterValue,
                "option \"{}\" must be from a millisecond to 8,000 years, not {}", name,
                quote_literal(option->value))
        .at(option->position);
}

ConnectorOptions::ConnectorOptions(sql::ast::Options options, const OptionTable& table,
                                   const Preparation& preparation)
    : options_(std::move(options)) {
    for (const sql::ast::Option& option : options_) {
        const auto known = std::ranges::find(table, without_secret_suffix(option.name), &KnownOption::name);
        if (known != table.end() && (known->is_secret || known->name == option.name)) continue;
        if (option.name == "epoch_ms_timeline") {
            throw Error(
                sqlstate::kInvalidParameterValue,
                "epoch_ms_timeline applies only to a source with ENVELOPE MATERIALIZE or TIMESTAMP BY")
                .with_hint("This source already stamps its records with Unix milliseconds.")
                .at(option.position);
        }
        std::vector<std::string> names;
        std::ranges::transform(table, std::back_inserter(names), &KnownOption::name);
        throw Error(sqlstate::kInvalidParameterValue, "unknown option \"{}\"", option.name)
            .with_detail(fmt::format("The options here are: {}.", fmt::join(names, ", ")))
            .with_hint(suggest_near_misses(option.name, names))
            .at(option.position);
    }
    for (const KnownOption& known : table) {
        if (known.is_secret) take_secret(known.name, preparation);
    }
}

const sql::ast::Option* ConnectorOptions::find(std::string_view name) const {
    const auto found = std::ranges::find(options_, name, &sql::ast::Option::name);
    return found == options_.end() ? nullptr : &*found;
}

std::optional<Value> ConnectorOptions::value(std::string_view name, const Type& type) const {
    const sql::ast::Option* option = find(name);
    if (option == nullptr) return std::nullopt;
    try {
        return parse_value(type, option->value);
    } catch (const Error&) {
        throw invalid(name, "of type " + type.name());
    }
}

std::optional<std::string> ConnectorOptions::text(std::string_view name) const {
    const sql::ast::Option* option = find(name);
    return option == nullptr ? std::nullopt : std::optional(option->value);
}

std::optional<bool> ConnectorOptions::flag(std::string_view name) const {
    const auto given = value(name, TypeId::Boolean);
    return given ? std::optional(given->word() != 0) : std::nullopt;
}

std::optional<Word> ConnectorOptions::number(std::string_view name, Word least, Word most) const {
    const auto given = value(name, TypeId::BigInt);
    if (!given) return std::nullopt;
    if (given->word() < least || given->word() > most)
        throw invalid(name, fmt::format("from {} to {}", least, most));
    return given->word();
}

std::optional<Word> ConnectorOptions::milliseconds(std::string_view name) const {
    const auto given = value(name, TypeId::Interval);
    if (!given) return std::nullopt;
    constexpr Word kHourMicros = 3'600'000'000;
    const Int128 micros = Interval::decode(given->bytes()).span();
    if (micros < 1000 || micros > kHourMicros || micros % 1000 != 0)
        throw invalid(name, "whole milliseconds, from 1 ms to 1 hour");
    return static_cast<Word>(micros / 1000);
}

std::optional<std::size_t> ConnectorOptions::choice(std::string_view name,
                                                    std::span<const std::string_view> choices) const {
    const sql::ast::Option* option = find(name);
    if (option == nullptr) return std::nullopt;
    const auto found = std::ranges::find(choices, ascii::lowered(option->value));
    if (found == choices.end()) throw invalid(name, fmt::format("'{}'", fmt::join(choices, "' or '")));
    return found - choices.begin();
}

Error ConnectorOptions::invalid(std::string_view name, std::string_view requirement) const {
    const sql::ast::Option& option = *find(name);
    return Error(sqlstate::kInvalidParameterValue, "option \"{}\" must be {}, not {}", name, requirement,
                 quote_literal(option.value))
        .at(option.position);
}

std::optional<Secret> ConnectorOptions::secret(const std::string& name) const {
    return secrets_.contains(name) ? std::optional(secrets_.at(name)) : std::nullopt;
}

std::string ConnectorOptions::key_of_secret(const std::string& name) const {
    return text(name + std::string(kSecretSuffix)).value();
}

void ConnectorOptions::take_secret(const std::string& name, const Preparation& preparation) {
    const std::string reference = name + std::string(kSecretSuffix);
    const auto given = std::ranges::find(options_, name, &sql::ast::Option::name);
    const sql::ast::Option* stored = find(reference);
    if (given == options_.end() && stored == nullptr) return;
    if (given != options_.end() && stored != nullptr) throw sql::repeated_option(name).at(stored->position);

    std::optional<std::string> value;
    if (stored == nullptr) {
        value = given->value;
    } else if (preparation.find_secret) {
        value = preparation.find_secret(stored->value);
    }
    if (preparation.is_saved) {
        secrets_.try_emplace(name, name, value, stored != nullptr ? stored->value : "",
                             preparation.renewed_secrets);
        return;
    }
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
    new_secrets_[option.value] = *value;
    secrets_.try_emplace(name, name, value, option.value, preparation.renewed_secrets);
}

void ConnectorOptions::settle(std::string_view name, std::string value) {
    if (find(name) == nullptr) options_.push_back({std::string(name), std::move(value)});
}

std::string ConnectorOptions::with_clause() const {
    std::vector<std::string> items;
    for (const sql::ast::Option& option : options_) {
        const std::string name = without_secret_suffix(option.name);
        const std::string lead = name + (name == option.name ? " = " : " SECRET ");
        items.push_back((name.starts_with("retain ") ? ascii::uppered(name) + " FOR " : lead) +
                        quote_literal(option.value));
    }
    return items.empty() ? "" : fmt::format(" WITH ({})", fmt::join(items, ", "));
}

std::string ConnectorOptions::keyword_list() const {
    std::vector<std::string> items;
    for (const sql::ast::Option& option : options_)
        items.push_back(ascii::uppered(option.name) + " " + quote_literal(option.value));
    return fmt::format("({})", fmt::join(items, ", "));
}

}  // namespace tideline::connectors
