#include "connectors/postgres/tree_validator.h"

#include "connectors/postgres/locale_validator.h"

namespace tideline::connectors::postgres {
namespace {

constexpr Oid kRecordType = 2249;
constexpr Oid kRecordArrayType = 2287;
constexpr Oid kInetType = 869;
/// Those of `current_date`, `current_time` and their like come before those of the user and the schema.
constexpr Oid kFirstNameFunction = 9;

class TreeValidator {
public:
    explicit TreeValidator(UpstreamCatalog& catalog)
        : catalog_(catalog), connection_(catalog.connection()), locale_(connection_) {}

    Mentions validate(const TreeNode& query) {
        visit(query);
        // What becomes text could be anything that the query has.
        if (converts_text_) locale_.check_styles(types_);
        return mentions_;
    }

private:
    Result ask(const std::string& sql, Oid oid) { return connection_.run(sql, {std::to_string(oid)}); }

    const Type& held_as(Oid type) {
        if (!held_.contains(type)) held_.emplace(type, UpstreamTypes(connection_, {type}).type(type));
        return held_.at(type);
    }

    void visit(const TreeNode& node) {
        if (node.children.empty()) return;
        if (node.word == "RANGETBLENTRY" && node["relid"].number() != 0)
            mentions_.relations.insert(node["relid"].number());
        if (node.word == "SQLVALUEFUNCTION" && node["op"].number() >= kFirstNameFunction)
            throw unsupported("the current user or schema in a view");
        for (const char* field : {"consttype", "resulttype", "funcresulttype", "opresulttype"})
            types_.insert(node[field].number());
        if (node.word == "VAR") return check_column(node);
        if (node.word == "COLLATEEXPR") check_collation(node["collOid"].number());
        if (node.word == "COERCEVIAIO") {
            converts_text_ = true;
            locale_.check_reading(node["resulttype"].number());
            if (node["resulttype"].number() == oid_of(TypeId::Text)) return visit_carried(node["arg"]);
        }
        if (node.word == "NULLTEST" && node["argisrow"].word != "true") return visit_carried(node["arg"]);
        if (node.word == "FUNCEXPR" && node["funcresulttype"].number() == oid_of(TypeId::Text) &&
            node["funcformat"].number() != 0 && !node["args"].children.empty() &&
            node["args"].children.front()["vartype"].number() == kInetType)
            return;
        for (const char* field : {"funcid", "opfuncid", "aggfnoid", "winfnoid"}) {
            if (node[field].number() != 0) check_function(node, node[field].number());
        }
        for (const TreeNode& child : node.children) {
            if (node.word == "QUERY" && child.field == "targetList") {
                for (const TreeNode& target : child.children) visit_carried(target["expr"]);
            } else if (child.field != "joinaliasvars") {  // Those list every column, used or not.
                visit(child);
            }
        }
    }

    /// Here a column is only passed on, printed or tested for NULL, so it may be opaque.
    void visit_carried(const TreeNode& value) {
        const bool is_column = value.word == "VAR" && value["varattno"].word != "0";
        if (!is_column || !is_opaque(value["vartype"].number())) return visit(value);
        locale_.check_printed_zone(value["vartype"].number());
    }

    bool is_opaque(Oid type) {
        return type != kRecordType && type != kRecordArrayType && held_as(type).id == TypeId::Opaque;
    }

    void check_column(const TreeNode& column) {
        const Oid type = column["vartype"].number();
        if (column["varattno"].word != "0") return check_type(type);
        // A table's whole row is made here, from its columns.
        const Result fields =
            ask("SELECT atttypid, attgenerated <> '' FROM pg_type t JOIN pg_attribute ON attrelid = typrelid "
                "WHERE t.oid = $1 AND attnum > 0 AND NOT attisdropped",
                type);
        for (int row = 0; row < fields.size(); ++row) {
            check_type(fields.oid(row, 0));
            if (fields.flag(row, 1))
                throw unsupported("reading the whole row of a table that has a generated column");
        }
    }

    void check_type(Oid type) {
        if (is_opaque(type)) {
            throw Error(sqlstate::kFeatureNotSupported, "a column of type {} is opaque in Tideline",
                        held_as(type).name())
                .with_hint("Most types may be cast with ::text in the query, and from there to any other.");
        }
        if (held_.contains(type) && !held_as(type).named) types_.insert(oid_of(held_as(type)));
    }

    void check_collation(Oid collation) {
        if (catalog_.collations().means_the_same(collation)) return;
        throw Error(sqlstate::kFeatureNotSupported,
                    "collation {} does not mean here what it does in PostgreSQL",
                    ask("SELECT $1::oid::regcollation", collation).text(0, 0))
            .with_hint(
                R"(Leave the COLLATE clause out, or name one that both sides have alike, such as "C".)");
    }

    void check_function(const TreeNode& call, Oid function) {
        const Result found = ask(fmt::format(R"(
            SELECT proname, pronamespace = 'pg_catalog'::regnamespace, {}, prosrc,
                (provolatile = 's' OR proname ~ '^json.*_agg') AND EXISTS (SELECT FROM pg_type t WHERE t.oid = ANY (proargtypes) AND typtype = 'p')
            FROM pg_proc WHERE oid = $1)",
                                             kIsUnrepeatable),
                                 function);
        const std::string name = found.text(0, 0);
        if (!found.flag(0, 1)) {
            if (call["opno"].number() != 0 || call["funcformat"].number() != 0)
                throw unsupported(fmt::format(
                    "an operator or a cast by function {}, which is not built into PostgreSQL,", name));
            mentions_.routines.insert(function);
            converts_text_ = true;
            return;
        }
        if (found.flag(0, 2))
            throw unsupported(
                fmt::format("function {}, whose result is not decided by its arguments,", name));
        const std::string symbol = found.text(0, 3);
        if (name == "to_number" ||
            (name == "to_char" && !symbol.starts_with("time") && !symbol.starts_with("interval")))
            locale_.check_number_format();
        converts_text_ |= found.flag(0, 4);
    }

    UpstreamCatalog& catalog_;
    Connection& connection_;
    LocaleValidator locale_;
    Mentions mentions_;
    std::map<Oid, Type> held_;
    std::set<Oid> types_;
    bool converts_text_ = false;
};

}  // namespace

Mentions validate_tree(UpstreamCatalog& catalog, const TreeNode& query) {
    return TreeValidator(catalog).validate(query);
}

}  // namespace tideline::connectors::postgres
