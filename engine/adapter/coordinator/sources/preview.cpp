#include "adapter/coordinator/sources/preview.h"

#include "sql/parser/parser.h"

namespace tideline::adapter {

Preview::Preview(const Coordinator& coordinator, const catalog::Catalog& catalog,
                 const catalog::Object& source)
    : name_(source.name.to_string()), relations_(source.as<catalog::Source>()->relations) {
    const catalog::Connector& connector = *source.as<catalog::Connector>();
    connectors::Preparation preparation =
        coordinator.workspace().preparation(connector.maker, finder_of(connector.secrets));
    preparation.is_saved = true;
    preparation.is_durable = false;
    preparation.catalog = catalog;
    const sql::ast::StatementPtr statement = sql::parse_statement(source.definition);
    connectors::PreparedSource prepared =
        connectors::prepare_source(*statement->as<sql::ast::CreateSource>(), preparation);
    if (coordinator.source_adapter()) coordinator.source_adapter()(source.name.name, prepared);
    if (prepared.is_manual) trouble_ = "It has no complete time until it is driven";
    updates_.resize(prepared.relations.size());

    const auto on_status = [this](connectors::SourceStatus status, std::string message) {
        using enum connectors::SourceStatus;
        if (status == Stalled || status == Exhausted || status == Failed) trouble_ = std::move(message);
    };
    const auto on_memory = [this, &budget = coordinator.memory_budget()](bool is_short) {
        if (is_short) memory_shortage_ = budget.exhausted("source " + name_);
    };
    runner_.emplace(coordinator, source.name.name, std::move(prepared))
        .start({[this](SourceCommit commit) { receive(std::move(commit)); }, on_status,
                [](std::size_t) { return Delta(); }, on_memory},
               {});
}

void Preview::receive(SourceCommit commit) {
    accept_ = std::move(commit.accepted);
    if (auto* batches = std::get_if<std::vector<Batch>>(&commit.updates)) {
        for (std::size_t i = 0; i < batches->size(); ++i)
            std::ranges::move((*batches)[i].deltas, std::back_inserter(updates_.at(i)));
        upper_ = batches->front().upper;
        return;
    }
    // Initial contents stand for every time, since the source has none yet.
    auto& initial = std::get<connectors::SourceUpdates>(commit.updates);
    for (std::size_t i = 0; i < initial.size(); ++i)
        updates_.at(i).push_back({0, initial[i].blocks, initial[i].errors});
    upper_ = kEndOfTime;
}

bool Preview::reaches(Time time) {
    if (time < upper_) return true;
    if (memory_shortage_) throw Error(*memory_shortage_);
    if (trouble_) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "source {} cannot be read before its transaction commits", name_)
            .with_detail(*trouble_ + ".");
    }
    if (accept_) runner_->accept(*std::exchange(accept_, {}));
    return false;
}

Time Preview::last_update() const {
    return updates_.empty() || updates_.front().empty() ? 0 : updates_.front().back().time;
}

Delta Preview::contents(const catalog::Object& relation, Time time) const {
    Delta contents;
    for (const Delta& delta : updates_.at(std::ranges::find(relations_, relation.id) - relations_.begin())) {
        if (delta.time <= time) contents.add(delta);
    }
    return contents;
}

}  // namespace tideline::adapter
