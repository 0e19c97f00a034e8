#include "connectors/postgres/local_names.h"

#include "core/spelling.h"
#include "core/values/utf8.h"
#include "sql/ddl/declarations.h"
#include "sql/parser/parser.h"

namespace tideline::connectors::postgres {
namespace {

using catalog::NameSet;

std::string comment_on(const catalog::Object& object) {
    const auto found = object.comments.find("");
    return found != object.comments.end() ? found->second : "";
}

/// Those of the first that the second has too, in the first's order.
std::vector<std::string> shared_labels(const NamedType& first, const NamedType& second) {
    std::vector<std::string> shared;
    for (const NamedType::Label& label : first.labels) {
        if (std::ranges::count(second.labels, label.text, &NamedType::Label::text) > 0)
            shared.push_back(label.text);
    }
    return shared;
}

}  // namespace

catalog::Name LocalNames::choose(NameSet set, const std::string& wanted,
                                 const std::function<bool(const catalog::Object&)>& will_do) {
    catalog::Name name{source_.schema, wanted};
    const auto is_free = [&] {
        return !taken_.contains({set, name.name}) &&
               std::ranges::all_of(catalog_.all_named(set, name),
                                   [&](const catalog::Object* each) { return will_do(*each); });
    };
    for (int number = 2; !is_free(); ++number)
        name.name = fmt::format("{}_{}", utf8::clip(wanted, sql::kMaxNameBytes - 6), number);
    taken_.emplace(set, name.name);
    return name;
}

std::string LocalNames::comment_for(const catalog::Name& upstream) const {
    return fmt::format("From PostgreSQL's {}, by source {}.", upstream.to_qualified_sql(), source_.name);
}

catalog::Name LocalNames::name_for(NameSet set, const catalog::Name& upstream) {
    const auto [known, is_new] = names_.try_emplace({set, upstream});
    if (is_new)
        known->second = choose(set, upstream.name, [&](const catalog::Object& there) {
            return comment_on(there) == comment_for(upstream);
        });
    return known->second;
}

Type LocalNames::type_for(const Type& upstream) {
    if (!is_declared_type(upstream)) return upstream;
    const auto [known, is_new] = types_.try_emplace(upstream.named->qualified_name);
    if (is_new) known->second = declare(upstream.element());
    return upstream.array ? Type::array_of(known->second) : known->second;
}

/// Sources share a type. One that the user made will do only as it is.
Type LocalNames::declare(const Type& upstream) {
    const NamedType& wanted = *upstream.named;
    const std::string comment = fmt::format("From PostgreSQL's {}.", wanted.qualified_name);
    const catalog::Name name = choose(
        NameSet::Types, sql::parse_name(wanted.qualified_name).name, [&](const catalog::Object& there) {
            const auto* declared = there.as<catalog::DeclaredType>();
            if (declared == nullptr || declared->type.id != upstream.id) return false;
            const NamedType& local = *declared->type.named;
            const std::vector<std::string> shared = shared_labels(local, wanted);
            return shared == shared_labels(wanted, local) &&
                   (comment_on(there) == comment ||
                    (shared.size() == wanted.labels.size() && shared.size() == local.labels.size()));
        });
    if (const auto there = catalog_.all_named(NameSet::Types, name); !there.empty()) {
        const Type& type = there.front()->as<catalog::DeclaredType>()->type;
        add_labels(name, *type.named, wanted);
        return type;
    }
    const std::string written = name.to_qualified_sql();
    declarations_.types.push_back(upstream.id == TypeId::Enum ? sql::enum_statement(name, wanted.labels)
                                                              : "CREATE TYPE " + name.to_sql());
    declarations_.types.push_back(fmt::format("COMMENT ON TYPE {} IS {}", written, quote_literal(comment)));
    return Type::of(upstream.id, {0, 0, name.to_sql(), written});
}

void LocalNames::add_labels(const catalog::Name& name, const NamedType& local, const NamedType& upstream) {
    std::string place = local.labels.empty() ? "" : " BEFORE " + quote_literal(local.labels.front().text);
    for (const NamedType::Label& label : upstream.labels) {
        if (std::ranges::count(local.labels, label.text, &NamedType::Label::text) == 0)
            declarations_.types.push_back(fmt::format("ALTER TYPE {} ADD VALUE IF NOT EXISTS {}{}",
                                                      name.to_qualified_sql(), quote_literal(label.text),
                                                      place));
        place = " AFTER " + quote_literal(label.text);
    }
}

FollowedTable LocalNames::table_for(const UpstreamTable& upstream, std::string alias) {
    FollowedTable table = upstream.as_followed();
    table.alias = std::move(alias);
    for (Field& column : table.columns) column.type = type_for(column.type);
    return table;
}

}  // namespace tideline::connectors::postgres
