// The functions and operators that take a jsonpath.
#include "expr/jsonpath/path.h"
#include "expr/library.h"
#include "expr/tables/generate.h"

namespace tideline::expr {
namespace {

/// A column nearly always asks for the same path again.
const jsonpath::Path& parsed_path(Text text) {
    static thread_local std::optional<std::pair<std::string, jsonpath::Path>> last;
    if (!last || last->first != text) last.emplace(text, jsonpath::Path::parse(text));
    return last->second;
}

jsonpath::Found follow_path(Json target, Text path, Json variables, bool silent) {
    return jsonpath::evaluate(parsed_path(path), target, variables, silent);
}

std::optional<bool> path_exists(Json target, Text path, Json variables, bool silent) {
    // In lax mode, an error after the first item does not count.
    if (!parsed_path(path).is_strict && !follow_path(target, path, variables, true).items.empty())
        return true;
    const jsonpath::Found found = follow_path(target, path, variables, silent);
    return found.has_failed ? std::nullopt : std::optional(!found.items.empty());
}

std::optional<bool> path_matches(Json target, Text path, Json variables, bool silent) {
    const std::vector<std::string> items = follow_path(target, path, variables, silent).items;
    if (items.size() == 1 && Json(items[0]).is(Json::Kind::Boolean)) return Json(items[0]).boolean();
    if (silent || (items.size() == 1 && Json(items[0]).is(Json::Kind::Null))) return {};
    throw Error(sqlstate::kSingletonJsonItemRequired, "single boolean result is expected");
}

template <auto Test>
std::optional<bool> test_silently(Json target, Text path) {
    return Test(target, path, Json(JsonObjectBuilder().finish()), true);
}

std::string path_items(Json target, Text path, Json variables, bool silent) {
    JsonArrayBuilder array;
    for (const std::string& item : follow_path(target, path, variables, silent).items) array.push(item);
    return array.finish();
}

std::optional<std::string> first_path_item(Json target, Text path, Json variables, bool silent) {
    const std::vector<std::string> items = follow_path(target, path, variables, silent).items;
    return items.empty() ? std::nullopt : std::optional(items.front());
}

class PathItems final : public RowGenerator {
public:
    void start(std::span<const Datum> arguments) override {
        items_.clear();
        next_ = 0;
        if (has_null(arguments)) return;
        items_ = follow_path(Json(arguments[0].bytes), arguments[1].bytes, Json(arguments[2].bytes),
                             arguments[3].word != 0)
                     .items;
    }

    std::size_t next(std::span<Column> out, std::size_t limit) override {
        const std::size_t count = std::min(limit, items_.size() - next_);
        for (const std::size_t end = next_ + count; next_ < end; ++next_) out[0].push_bytes(items_[next_]);
        return count;
    }

private:
    std::vector<std::string> items_;
    std::size_t next_ = 0;
};

}  // namespace

void add_json_paths(Registry& r) {
    const std::string parameters =
        "(target jsonb, path jsonpath, vars jsonb = '{}', silent bool = false) -> ";
    r.table("jsonb_path_query" + parameters + "jsonb", make_generator<PathItems>,
            "A row for each item that the path finds.");
    r.partial("jsonb_path_query_array" + parameters + "jsonb", lift<path_items>(),
              "An array of the items that the path finds.");
    r.partial("jsonb_path_query_first" + parameters + "jsonb", lift<first_path_item>(),
              "The first item that the path finds.");
    r.partial("jsonb_path_exists" + parameters + "bool", lift<path_exists>(),
              "Whether the path finds any item.");
    r.partial("@?(jsonb, jsonpath) -> bool", lift<test_silently<path_exists>>());
    r.partial("jsonb_path_match" + parameters + "bool", lift<path_matches>(),
              "The result of a path that is a condition.");
    r.partial("@@(jsonb, jsonpath) -> bool", lift<test_silently<path_matches>>());
}

}  // namespace tideline::expr
