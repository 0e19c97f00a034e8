#include "wire/portal.h"

#include "core/values/text_form.h"
#include "wire/messages/binary_form.h"

namespace tideline::wire {
namespace {

constexpr Oid kUnknownOid = 705;

Type declared_type(Oid oid) {
    // A type that the user has declared is inferred again from the statement.
    if (oid == 0 || oid == kUnknownOid || oid >= kFirstUserOid) return TypeId::Unknown;
    const PgType* known = find_pg_type(oid);
    if (known == nullptr || known->held_as == TypeId::Record)
        throw unsupported(fmt::format("a parameter of the type with OID {}", oid));
    return type_of(*known, oid);
}

Value read_parameter(const Prepared& prepared, std::size_t index, bool binary, std::string_view bytes) {
    try {
        if (binary)
            return read_binary(prepared.parameter_types[index], prepared.parameter_oids[index], bytes);
        return parse_value(prepared.parameter_types[index], bytes);
    } catch (Error& error) {
        error.detail += fmt::format("{}In parameter ${}.", error.detail.empty() ? "" : "\n", index + 1);
        throw;
    }
}

}  // namespace

Async<PreparedPtr> prepare(EngineLink& link, ScriptStatement statement, std::vector<Oid> oids) {
    Prepared prepared{std::move(statement), std::move(oids)};
    std::vector<Type>& types = prepared.parameter_types;
    for (const Oid oid : prepared.parameter_oids) types.push_back(declared_type(oid));

    if (const sql::ast::StatementPtr& tree = prepared.statement.tree) {
        const adapter::Described described = co_await link.describe(tree, types);
        if (described.parameters.size() > UINT16_MAX)
            throw Error(sqlstate::kProgramLimitExceeded, "too many parameters");
        types.resize(std::max(types.size(), described.parameters.size()));
        for (std::size_t i = 0; i < described.parameters.size(); ++i) {
            if (types[i].is(TypeId::Unknown)) types[i] = described.parameters[i].without_modifiers();
        }
        if (described.result) prepared.columns = adapter::row_columns(*described.result);
    }
    prepared.parameter_oids.resize(types.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
        if (types[i].is(TypeId::Unknown)) types[i] = TypeId::Text;
        if (find_pg_type(prepared.parameter_oids[i]) == nullptr)
            prepared.parameter_oids[i] = sent_oid(types[i]);
    }
    co_return std::make_shared<const Prepared>(std::move(prepared));
}

std::shared_ptr<Portal> Portal::bind(const PreparedPtr& prepared, Reader& in) {
    const Formats parameter_formats(in);
    std::vector<std::optional<std::string_view>> values(in.integer<std::uint16_t>());
    for (auto& value : values) value = in.counted();
    auto portal = std::make_shared<Portal>(Portal{.prepared = prepared, .formats = Formats(in)});
    in.expect_end();

    if (values.size() != prepared->parameter_types.size()) {
        throw Error(sqlstate::kProtocolViolation,
                    "bind message supplies {} parameters, but the statement requires {}", values.size(),
                    prepared->parameter_types.size());
    }
    parameter_formats.check(values.size(), "parameters");
    if (prepared->columns) portal->formats.check(prepared->columns->size(), "columns");
    for (std::size_t i = 0; i < values.size(); ++i) {
        portal->parameters.push_back(
            values[i] ? read_parameter(*prepared, i, parameter_formats.is_binary(i), *values[i]) : Value());
    }
    return portal;
}

}  // namespace tideline::wire
