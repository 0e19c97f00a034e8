// Opening a saved workspace: its definitions run again, over the rows that were saved for them.

#include "adapter/workspace/definitions.h"
#include "adapter/workspace/workspace.h"
#include "storage/file/workspace_file.h"

namespace tideline::adapter {
namespace {

/// It keeps its name, its text and its saved rows, for a later version or for its owner to mend.
void add_broken(catalog::Catalog& catalog, const storage::Definition& saved, const std::string& fault) {
    catalog::Object object{.id = *saved.id, .name = {saved.schema, saved.name}, .definition = saved.sql};
    for (const catalog::Kind kind : catalog::kKinds) {
        if (to_string(kind) == saved.kind) object.kind = kind;
    }
    if (saved.owner && catalog.find(*saved.owner) != nullptr)
        object.dependencies = {*(object.owner = saved.owner)};
    object.cluster = saved.cluster;
    object.maker = saved.maker.value_or("");
    object.recursion_limit = saved.recursion_limit;
    object.volatility = {catalog::Volatility::Unknown, "Its definition could not be restored."};
    object.fault = fault;
    catalog.add_schema(saved.schema);
    while (catalog.find(object.name) != nullptr) object.name.name += "_";
    catalog.add(std::move(object));
}

}  // namespace

void Workspace::restore() {
    if (!saved_) return;
    catalog::Catalog& catalog = coordinator_.catalog;
    for (const auto& [id, object] : saved_->objects) catalog.reserve_ids_through(id);
    for (const storage::Definition& saved : saved_->definitions)
        catalog.reserve_ids_through(saved.id.value_or(ObjectId{}));
    for (const storage::Definition& saved : saved_->definitions) {
        std::string fault = "the source that it is part of did not make it";
        try {
            if (!saved.sql.empty()) define_again(coordinator_, saved);
        } catch (const std::exception&) {
            fault = current_error().message;
        }
        if (!saved.id || catalog.find(*saved.id) != nullptr) continue;
        add_broken(catalog, saved, fault);
        if (catalog.get(*saved.id).kind == catalog::Kind::MaterializedView) settle_broken_view(saved);
    }

    // What was written for objects whose transaction never committed.
    for (const auto& [id, object] : saved_->objects) {
        if (catalog.find(id) == nullptr) owed_.removed.push_back(id);
    }
    warn_of_orphaned_slots();
    saved_.reset();
    catalog_changed_ = false;
    if (is_dormant()) return;
    start_journal(secrets_in_use());
    if (persistence_.consent == api::Consent::Grant) trust_all();
    coordinator_.executor().post([this] { keep_up(); });
}

/// Nothing holds its inputs now, so they will not go on showing how long it had nothing to do. It had got at
/// least as far as it let them compact.
void Workspace::settle_broken_view(const storage::Definition& view) {
    const storage::Bookmark own = saved_bookmark(*view.id);
    const std::optional<compute::Progress> saved = to_progress(own);
    if (!saved) return;
    Time known = own.since.value_or(0);
    for (const ObjectId input : view.inputs) known = std::max(known, saved_bookmark(input).since.value_or(0));
    owed_.bookmarks.emplace_back(
        *view.id, to_bookmark({std::clamp(known, saved->upper, std::max(saved->upper, saved->quiet_until))}));
}

const storage::Definition* Workspace::saved_definition(const catalog::Name& name) const {
    for (std::size_t i = 0; saved_ && i < saved_->definitions.size(); ++i) {
        const storage::Definition& saved = saved_->definitions[i];
        if (saved.id && saved.name == name.name && saved.schema == name.schema) return &saved;
    }
    return nullptr;
}

ObjectId Workspace::id_for(const catalog::Name& name) {
    const storage::Definition* saved = saved_definition(name);
    return saved != nullptr ? *saved->id : coordinator_.catalog.allocate_id();
}

bool Workspace::may_read(const catalog::Name& reader, ObjectId index) const {
    const storage::Definition* saved = saved_definition(reader);
    return saved == nullptr || std::ranges::count(saved->inputs, index) > 0;
}

storage::Bookmark Workspace::saved_bookmark(ObjectId id) const {
    return saved_ && saved_->objects.contains(id) ? saved_->objects.at(id).bookmark : storage::Bookmark{};
}

std::optional<Time> Workspace::resumption_of(const catalog::Object& view) {
    const storage::Bookmark bookmark = saved_bookmark(view.id);
    std::optional<compute::Progress> saved = to_progress(bookmark);
    if (saved && saved_rows_fit(view)) {
        const auto starts_afresh = [&](ObjectId id) {
            return coordinator_.collections.contains(id) && !saved_bookmark(id).since;
        };
        if (std::ranges::any_of(coordinator_.upstream_of(view.dependencies), starts_afresh))
            saved->quiet_until = saved->upper;
        compute::DataflowRequest request{.spec = {.plan = view.plan}};
        coordinator_.supply_inputs(request, view.timeline);
        const Time time = coordinator_.controller.resumption(request, *saved);
        const auto reaches_back = [&](ObjectId input) { return coordinator_.trace(input)->since() <= time; };
        if (bookmark.since <= time && std::ranges::all_of(view.plan->inputs(), reaches_back)) return time;
    }
    if (saved_) saved_->objects.erase(view.id);
    return {};
}

bool Workspace::saved_rows_fit(const catalog::Object& object) const {
    const auto fits = [types = types_of(object.columns)](const BlockPtr& block) {
        return std::ranges::equal(block->chunk().columns, types, {}, &Column::physical, &Type::physical);
    };
    return saved_ && std::ranges::all_of(saved_->objects.at(object.id).deltas, [&](const Delta& delta) {
               return std::ranges::all_of(delta.blocks, fits);
           });
}

storage::Collection& Workspace::open_collection(const catalog::Object& object, Time since,
                                                Retention retention) {
    const std::vector<Type> types = types_of(object.columns);
    if (!saved_ || !saved_->objects.contains(object.id))
        return *coordinator_.add_collection(object.id, types, since, retention);
    auto& [bookmark, deltas] = saved_->objects.at(object.id);
    if (!saved_rows_fit(object))
        throw Error(sqlstate::kDatatypeMismatch, "its saved rows do not have its columns");
    const auto& collection =
        coordinator_.add_collection(object.id, types, bookmark.since.value_or(0), retention);
    for (Delta& delta : std::exchange(deltas, {})) {
        checkpointer_.count_saved(object.id, delta);
        delta.time = std::max(delta.time, collection->since());
        collection->append(std::move(delta));
    }
    return *collection;
}

}  // namespace tideline::adapter
