// Reads the options of a source, and writes its definition back with nothing left to infer.
#pragma once

#include "connectors/source.h"
#include "connectors/source_column.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

/// What the parser makes of `name SECRET 'key'`.
inline constexpr std::string_view kSecretSuffix = " secret";

/// 128 random bits, in hexadecimal.
std::string random_key();

/// A password or a key. A saved definition must open even if its secret has been lost.
class Secret {
public:
    Secret(std::string option, std::optional<std::string> value)
        : option_(std::move(option)), value_(std::move(value)) {}

    /// Throws an Outage if it has been lost.
    const std::string& reveal() const;

private:
    std::string option_;
    std::optional<std::string> value_;
};

class SourceOptions {
public:
    /// Throws for an option that is not among `known`. One that can hold a secret is listed with
    /// `kSecretSuffix`.
    SourceOptions(sql::ast::Options options, const std::vector<std::string>& known);

    const sql::ast::Option* find(std::string_view name) const;
    std::optional<Value> value(std::string_view name, const Type& type) const;
    std::optional<std::string> text(std::string_view name) const;
    std::optional<bool> flag(std::string_view name) const;
    std::optional<Word> number(std::string_view name, Word least, Word most) const;
    /// An interval of whole milliseconds, from one to an hour.
    std::optional<Word> milliseconds(std::string_view name) const;
    /// The index of the value among `choices`, in any letter case.
    std::optional<std::size_t> choice(std::string_view name, std::span<const std::string_view> choices) const;
    Error invalid(std::string_view name, std::string_view requirement) const;

    /// Moves the option's value to `prepared.secrets`, and leaves `name SECRET 'key'` in its place.
    /// Every option that can hold a secret must pass through here.
    std::optional<Secret> take_secret(const std::string& name, const Preparation& preparation,
                                      PreparedSource& prepared);

    /// Fixes an inferred or default value in the definition, unless the option was given.
    void settle(std::string_view name, std::string value);
    /// ` WITH (name = 'value', …)`, or nothing.
    std::string with_clause() const;
    /// `(NAME 'value', …)`
    std::string keyword_list() const;

private:
    sql::ast::Options options_;
};

/// The options of every source, with a connector's own.
std::vector<std::string> with_common_options(std::vector<std::string> own);

/// Applies the option `volatility`. `thing` is "file" or "topic", and `risk` what can happen to one.
void judge_volatility(const SourceOptions& options, std::string_view thing, std::string_view risk,
                      PreparedSource& prepared);

SourceColumns declared_columns(const std::vector<sql::ast::ColumnDefinition>& definitions);
/// Throws for a column that has none, where there is no data to infer it from.
void require_types(const SourceColumns& columns);
/// For a source that decodes nothing: throws if the statement says how to.
void refuse_decoding_clauses(const sql::ast::CreateSource& statement, std::string_view source,
                             bool takes_columns = false);

/// The keywords of an envelope, an inclusion or a sink's format.
template <class Clause>
std::string phrase_of(const Clause& clause) {
    return ascii::uppered(Clause::kPhrases.at(static_cast<std::size_t>(clause.kind)));
}
/// ` (name type, …)`, or nothing.
std::string column_list(const SourceColumns& columns);
/// `CREATE SOURCE name (columns)`
std::string definition_head(const sql::ast::CreateSource& statement, const SourceColumns& columns = {});

}  // namespace tideline::connectors
