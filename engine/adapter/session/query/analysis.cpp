#include "adapter/session/query/analysis.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "plan/distribution.h"
#include "sql/parser/spans.h"

namespace tideline::adapter {
namespace {

struct Totals {
    std::uint64_t rows = 0, bytes = 0, nanoseconds = 0;
};

/// An exchange's cost goes to the node whose rows it sends.
std::vector<Totals> totals_of(const compute::Probe& probe, std::size_t nodes) {
    const std::vector<plan::NodeId> numbers = plan::original_numbers(*probe.plan);
    std::vector<Totals> totals(nodes);
    for (std::size_t i = 0; i < probe.gauges->size(); ++i) {
        const compute::OperatorGauge& gauge = (*probe.gauges)[i];
        const std::size_t at = i % numbers.size();
        const bool is_exchange = numbers[at] >= nodes;
        Totals& total = totals[numbers[is_exchange ? probe.plan->nodes[at].inputs.front() : at]];
        total.rows += is_exchange ? 0 : gauge.rows.load();
        total.bytes += gauge.bytes;
        total.nanoseconds += gauge.busy_nanoseconds;
    }
    return totals;
}

std::string in_one_line(std::string_view text) {
    std::string line = absl::StrReplaceAll({text.data(), text.size()}, {{"\n", " "}, {"\r", " "}});
    absl::RemoveExtraAsciiWhitespace(&line);
    return line;
}

}  // namespace

std::vector<std::string> analyse_operators(const compute::Flow& flow) {
    const auto run = std::ranges::find_if(
        flow.runs, [](const auto& each) { return each.second.has_started() && !each.second.failure; });
    if (run == flow.runs.end())
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "{} is not running on any replica",
                    flow.request.description);
    const std::vector<plan::Node>& nodes = flow.request.spec.plan->nodes;
    const std::vector<Totals> totals = totals_of(run->second.probe, nodes.size());
    std::vector<std::string> remarks;
    for (std::size_t id = 0; id < nodes.size(); ++id) {
        std::uint64_t rows_in = 0;
        for (const plan::NodeId input : nodes[id].inputs) rows_in += totals[input].rows;
        const std::string sql = in_one_line(sql::text_of(nodes[id].span));
        remarks.push_back(fmt::format("  (node={} rows_in={} rows_out={} state={}kB time={:.3f}ms){}{}", id,
                                      rows_in, totals[id].rows, (totals[id].bytes + 1023) / 1024,
                                      static_cast<double>(totals[id].nanoseconds) / 1e6,
                                      sql.empty() ? "" : "  -- ", sql));
    }
    return remarks;
}

}  // namespace tideline::adapter
