#include "adapter/coordinator/sinks/ledger.h"

#include "connectors/position.h"
#include "storage/file/records.h"

namespace tideline::adapter {
namespace {

void write_blocks(const Blocks& blocks, connectors::PositionWriter& out) {
    out.number(blocks.size());
    std::string record;
    for (const BlockPtr& block : blocks) {
        storage::encode_record(*block, record);
        out.text(record);
    }
}

Blocks read_blocks(connectors::PositionReader& in) {
    Delta delta;
    for (std::uint64_t left = in.number(); left > 0; --left) {
        if (!storage::decode_record(in.text(), delta))
            throw Error(sqlstate::kDataCorrupted, "the sink's unwritten changes are damaged");
    }
    return delta.blocks;
}

}  // namespace

std::string encode_ledger(const Ledger& ledger, const Backlog::Carryover& carryover) {
    connectors::PositionWriter out;
    if (ledger.revision > 0) out.version(ledger.revision);
    out.number(ledger.origin).number(ledger.written).number(ledger.promised).number(ledger.seam);
    out.text(ledger.position.value());
    if (carryover.upper == 0) return out.finish();
    out.number(carryover.upper).number(carryover.changes.size());
    for (const Delta& delta : carryover.changes) write_blocks(delta.blocks, out.number(delta.time));
    if (carryover.contents) write_blocks(*carryover.contents, out);
    return out.finish();
}

std::pair<Ledger, Backlog::Carryover> decode_ledger(std::string_view saved) {
    connectors::PositionReader in(saved);
    const auto revision = static_cast<Word>(in.version());
    const Ledger ledger{in.number(), in.number(), in.number(), in.number(), in.text(), revision};
    if (in.at_end()) return {ledger, {}};
    Backlog::Carryover carryover{in.number()};
    for (std::uint64_t left = in.number(); left > 0; --left)
        carryover.changes.push_back({in.number(), read_blocks(in)});
    if (!in.at_end()) carryover.contents = read_blocks(in);
    return {ledger, std::move(carryover)};
}

}  // namespace tideline::adapter
