#include "adapter/persist/trust.h"

#include "connectors/definition.h"
#include "connectors/encoded_rows.h"
#include "connectors/position.h"

namespace tideline::adapter {
namespace {

std::string claim_key(const std::string& definition) {
    const auto [high, low] = connectors::fingerprint(definition);
    return fmt::format("claim {:016x}{:016x}", high, low);
}

/// A record that cannot be written costs only a question, when the workspace is next opened.
void try_to_put(SecretStore& records, const std::string& key, const std::string& value) {
    try {
        records.put(key, value);
    } catch (const Error&) {
        return;
    }
}

}  // namespace

Trust::Trust(std::shared_ptr<SecretStore> records)
    : records_(std::move(records)), identity_{connectors::random_key()} {}

std::optional<Trust::Record> Trust::load(const std::string& id) const {
    const std::optional<std::string> stored = id.empty() ? std::nullopt : records_->get(id);
    if (!stored) return {};
    try {
        connectors::PositionReader in(*stored);
        Record record{in.number(), in.number(), in.text()};
        while (!in.at_end()) record.reaches.insert(in.text());
        return record;
    } catch (const Error&) {
        return {};
    }
}

void Trust::store() const {
    if (record_.location.empty() || record_.reaches.empty()) return;
    connectors::PositionWriter out;
    out.number(record_.birth).number(record_.device).text(record_.location);
    for (const std::string& reach : record_.reaches) out.text(reach);
    try_to_put(*records_, identity_.id, out.finish());
}

std::string Trust::last_location(const std::string& id) const {
    return load(id).value_or(Record()).location;
}

void Trust::recognize(const storage::Identity& saved, const std::string& location, const FileStatus& file,
                      bool is_offline) {
    opened_at_ = location;
    const std::optional<Record> known = load(saved.id);
    const bool is_same_file = !saved.id.empty() && (known ? known->birth : saved.birth) == file.birth;
    // A move to another disk makes a new file, but one that keeps the old one's time and leaves nothing
    // behind.
    const bool was_moved = known && known->device != file.device && file.modified < file.birth &&
                           !FileStatus::of(known->location);
    identity_ = {is_same_file || was_moved ? saved.id : identity_.id, file.birth};
    record_ = known && identity_.id == saved.id ? *known : Record();
    record_.birth = file.birth;
    record_.device = file.device;
    if (known && identity_.id != saved.id &&
        FileStatus::of(known->location).value_or(FileStatus()).birth != known->birth)
        missing_original_ = known->location;
    if (was_moved) record_.location.clear();
    if (!is_offline) allowed_ = record_.reaches;
}

void Trust::adopt(const std::string& location, const FileStatus& file) {
    identity_.birth = file.birth;
    record_ = {file.birth, file.device, location, record_.reaches};
    store();
}

void Trust::follow(const std::string& location) {
    if (std::exchange(record_.location, location) != location) store();
}

void Trust::allow(const std::string& reach) {
    if (reach.empty()) return;
    allowed_.insert(reach);
    if (record_.reaches.insert(reach).second) store();
}

std::string Trust::claimant_of(const std::string& definition) const {
    const std::string claimant = records_->get(claim_key(definition)).value_or("");
    // A file that has taken the claimant's place is no copy beside it.
    return claimant != identity_.id && last_location(claimant) == opened_at_ ? "" : claimant;
}

void Trust::claim(const std::string& definition) const {
    try_to_put(*records_, claim_key(definition), identity_.id);
}

}  // namespace tideline::adapter
