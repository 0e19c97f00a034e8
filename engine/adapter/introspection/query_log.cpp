#include "adapter/introspection/query_log.h"

#include "adapter/introspection/introspection.h"

namespace tideline::adapter {
namespace {

constexpr std::size_t kEndedQueriesKept = 100;

/// A source that has not yet completed any time.
std::optional<api::Cause> cause_of_having_no_time(const Coordinator& coordinator, const api::Query& query) {
    std::vector<ObjectId> named;
    named.reserve(query.dependencies.size());
    for (const api::Id id : query.dependencies) named.push_back(ObjectId{id});
    for (const catalog::Object* input : coordinator.catalog().upstream_of(named)) {
        if (const Trace* trace = coordinator.trace(input->id); trace != nullptr && trace->upper() == 0)
            return root_cause(coordinator, input->id);
    }
    return {};
}

}  // namespace

QueryLog::Entry::Entry(QueryLog& log, std::optional<Running> read) : log_(log) {
    if (read) place_ = log_.running_.insert(log_.running_.end(), std::move(*read));
}

QueryLog::Entry::~Entry() {
    if (!place_) return;
    if (!(*place_)->query.time) {
        log_.running_.erase(*place_);
        return;
    }
    (*place_)->duration =
        std::chrono::ceil<std::chrono::microseconds>(std::chrono::steady_clock::now() - (*place_)->start);
    log_.ended_.splice(log_.ended_.end(), log_.running_, *place_);
    if (log_.ended_.size() > kEndedQueriesKept) log_.ended_.pop_front();
}

std::vector<api::Query> QueryLog::describe(const Coordinator& coordinator) const {
    std::vector<api::Query> queries;
    queries.reserve(ended_.size() + running_.size());
    for (const Running& ended : ended_) queries.push_back(ended.query);
    for (const Running& read : running_) {
        api::Query& query = queries.emplace_back(read.query);
        query.running = true;
        query.cause = read.dataflow ? root_cause(coordinator, *read.dataflow)
                                    : cause_of_having_no_time(coordinator, read.query);
        if (query.cause) query.waiting_on = waiting_on(coordinator, *query.cause);
    }
    return queries;
}

std::vector<Row> QueryLog::rows(const Coordinator& coordinator) const {
    const std::vector<api::Query> queries = describe(coordinator);
    std::vector<Row> rows;
    for (const std::list<Running>* reads : {&ended_, &running_}) {
        for (const Running& read : *reads) {
            const api::Query& query = queries[rows.size()];
            rows.push_back({Value(query.text), Value(query.timeline),
                            query.time ? Value(static_cast<Word>(*query.time)) : Value(),
                            Value(Word{query.running}), query.cause ? Value(query.waiting_on) : Value(),
                            Value(read.cluster), read.duration ? Value(read.duration->count()) : Value()});
        }
    }
    return rows;
}

}  // namespace tideline::adapter
