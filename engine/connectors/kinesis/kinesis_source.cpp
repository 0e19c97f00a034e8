// FROM KINESIS. A shard is read only after its parents, which keeps each key's records in order.
#include <deque>

#include "connectors/connectors.h"
#include "connectors/kinesis/kinesis_stream.h"
#include "connectors/records/record_definition.h"
#include "core/spelling.h"

namespace tideline::connectors {

namespace {

constexpr Word kDefaultRoundIntervalMs = 500;
/// A shard allows five reads and 2 MiB a second, among all its readers.
constexpr std::chrono::milliseconds kShortestReadInterval{200};
constexpr std::size_t kShardBytesPerSecond = std::size_t{2} << 20;
/// A quiet stream's position changes this often.
constexpr Time kSavedTimeStepMs = 600'000;
constexpr std::string_view kAggregationMagic = "\xF3\x89\x9A\xC2";

class KinesisReader final : public RecordReader {
public:
    KinesisReader(KinesisStream stream, Time interval) : stream_(std::move(stream)), interval_(interval) {}

    const Record* next(const std::stop_token& stop) override {
        try {
            while (taken_ == page_.records.size()) {
                if (!turn_page(stop)) return nullptr;
            }
        } catch (const Gap&) {
            throw;
        } catch (const Error& error) {
            throw Outage(fmt::format("could not read {}: {}", subject(), error.message));
        }
        const KinesisRecord& next = page_.records[taken_++];
        Shard& shard = shards_.at(round_.front());
        shard.sequence_number = next.sequence_number;
        shard.arrival = static_cast<Time>(next.arrival.value_or(0) / 1000);
        shard.read_until = std::max(shard.read_until, shard.arrival);
        part_ = fmt::format("{}, sequence number {}", round_.front(), next.sequence_number);
        record_ = {.key = next.partition_key, .value = next.data, .part = part_, .timestamp = next.arrival};
        if (next.data.starts_with(kAggregationMagic))
            record_.problem = "records aggregated by the Kinesis Producer Library are not supported";
        return &record_;
    }

    std::optional<Time> pause() const override { return interval_; }
    std::string subject() const override { return fmt::format("stream \"{}\"", stream_.name()); }

    /// A shard that has closed stands for its children until they are listed.
    std::vector<std::string> partitions() const override {
        std::vector<std::string> open;
        for (const auto& [id, shard] : shards_) {
            if (!shard.is_finished || lacks_children(id)) open.push_back(id);
        }
        return open;
    }
    std::string_view partition() const override { return round_.front(); }

    void save(PositionWriter& position) const override {
        position.version(1).number(shards_.size());
        for (const auto& [id, shard] : shards_) {
            position.text(id).text(shard.sequence_number).number(shard.is_finished ? 1 : 0);
            position.number(shard.arrival).number(shard.read_until - shard.read_until % kSavedTimeStepMs);
        }
    }
    void restore(PositionReader& position) override {
        const std::uint64_t version = position.version();
        for (std::uint64_t left = position.number(); left > 0; --left) {
            Shard& shard = shards_[position.text()];
            shard = {position.text(), position.number() != 0};
            if (version == 0) continue;
            shard.arrival = position.number();
            shard.read_until = position.number();
        }
    }

private:
    struct Shard {
        std::string sequence_number;  ///< Of the last record taken.
        bool is_finished = false;
        // Each of these times is zero if it is not known.
        Time arrival = 0;     ///< Of that record.
        Time read_until = 0;  ///< All that arrived before this has been taken.
        std::optional<std::string> iterator;
        bool is_rejoining = false;  ///< Whether the iterator is new, and should first give that record again.
        std::chrono::steady_clock::time_point next_read;
        ShardListing listing;
    };

    /// False once a round has found every open shard read to its tip.
    bool turn_page(const std::stop_token& stop) {
        if (std::exchange(has_page_, false)) leave_page();
        if (needs_listing_) list_shards(stop);
        if (round_.empty()) {
            is_in_round_ = !is_in_round_;
            if (!is_in_round_) {
                // Just after a split or a merge, the list may not have shown the children yet. And a
                // stream that is being created shows no shard at all.
                needs_listing_ = shards_.empty() || std::ranges::any_of(shards_, [&](const auto& shard) {
                                     return lacks_children(shard.first);
                                 });
                return false;
            }
            for (const auto& [id, shard] : shards_) enter_round(id);
            return true;
        }
        Shard& shard = shards_.at(round_.front());
        if (!shard.iterator) rejoin(shard, stop);
        std::optional<ShardPage> page = read_page(shard, stop);
        if (!page) return true;
        const bool has_last =
            !page->records.empty() && page->records.front().sequence_number == shard.sequence_number;
        const bool is_decided =
            shard.is_rejoining && (!page->records.empty() || !page->is_behind || !page->next_iterator);
        const bool has_gap = is_decided && !has_last && may_have_expired(shard, stop);
        shard.is_rejoining &= !is_decided;
        page_ = std::move(*page);
        taken_ = has_last ? 1 : 0;
        has_page_ = true;
        if (has_gap) throw gap_in(round_.front());
        return true;
    }

    void rejoin(Shard& shard, const std::stop_token& stop) {
        shard.iterator = stream_.iterator_at(round_.front(), shard.sequence_number, stop);
        if (!shard.iterator) shard.iterator = stream_.iterator_at(round_.front(), "", stop);
        shard.is_rejoining = true;
    }

    /// For a shard that no longer has the last record taken. That is harmless if the record has merely aged
    /// out of a quiet shard, which was read to its tip within the retention period.
    bool may_have_expired(const Shard& shard, const std::stop_token& stop) {
        const Time now = wall_time();
        if (shard.arrival + kShortestRetentionMs > now + kSavedTimeStepMs) return true;
        return shard.read_until > 0 && shard.read_until + kShortestRetentionMs <= now &&
               shard.read_until + stream_.retention(stop) <= now;
    }

    Gap gap_in(const std::string& shard) const {
        return Gap(fmt::format(
            "{} of {} no longer reaches back to where it was last read, so records may have been missed",
            shard, subject()));
    }

    /// An iterator lasts five minutes. A new one can be had from the sequence number.
    std::optional<ShardPage> read_page(Shard& shard, const std::stop_token& stop) {
        wait_until(shard.next_read, stop);
        shard.next_read = std::chrono::steady_clock::now() + kShortestReadInterval;
        page_time_ = wall_time();
        std::optional<ShardPage> page = stream_.read(*shard.iterator, stop);
        if (page) {
            std::size_t bytes = 0;
            for (const KinesisRecord& record : page->records) bytes += record.data.size();
            shard.next_read = std::chrono::steady_clock::now() +
                              std::max(kShortestReadInterval,
                                       std::chrono::milliseconds(bytes * 1000 / kShardBytesPerSecond));
            has_just_expired_ = false;
        } else {
            shard.iterator.reset();
            if (std::exchange(has_just_expired_, true))
                throw Outage("a new shard iterator has already expired");
        }
        return page;
    }

    void leave_page() {
        const std::string id = round_.front();
        round_.pop_front();
        Shard& shard = shards_.at(id);
        shard.iterator = page_.next_iterator;
        shard.is_finished = !shard.iterator;
        if (!page_.is_behind) shard.read_until = page_time_;
        needs_listing_ = shard.is_finished;
        // A closed shard may say that it has ended only when it is asked once more.
        if (page_.is_behind || shard.listing.is_closed) enter_round(id);
    }

    void list_shards(const std::stop_token& stop) {
        std::map<std::string, Shard> listed;
        for (ShardListing& listing : stream_.list_shards(stop)) {
            Shard& shard = listed[listing.id] =
                shards_.contains(listing.id) ? shards_.at(listing.id) : Shard();
            shard.listing = std::move(listing);
        }
        std::string expired;
        for (const auto& [id, shard] : std::exchange(shards_, std::move(listed))) {
            if (!shard.is_finished && !shards_.contains(id)) expired = id;
        }
        round_.clear();
        is_in_round_ = false;
        needs_listing_ = false;
        if (!expired.empty()) throw gap_in(expired);
    }

    bool lacks_children(const std::string& id) const {
        const auto is_child = [&](const auto& shard) {
            return std::ranges::count(shard.second.listing.parents, id) > 0;
        };
        return shards_.at(id).is_finished && std::ranges::none_of(shards_, is_child);
    }

    void enter_round(const std::string& id) {
        const Shard& shard = shards_.at(id);
        const auto is_open = [&](const std::string& parent) {
            return shards_.contains(parent) && !shards_.at(parent).is_finished;
        };
        if (!shard.is_finished && std::ranges::none_of(shard.listing.parents, is_open)) round_.push_back(id);
    }

    KinesisStream stream_;
    Time interval_;
    std::map<std::string, Shard> shards_;
    bool needs_listing_ = true;
    std::deque<std::string> round_;  ///< The shards still to be asked; the page is of the first.
    bool is_in_round_ = false;
    bool has_just_expired_ = false;
    ShardPage page_;
    Time page_time_ = 0;  ///< When it was asked for.
    bool has_page_ = false;
    std::size_t taken_ = 0;
    std::string part_;
    Record record_;
};

}  // namespace

PreparedSource prepare_connector(const sql::ast::KinesisConnector& kinesis,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation) {
    using enum sql::ast::Inclusion::Kind;
    StreamArn arn(kinesis.arn);
    const ConnectorTraits traits{
        "a Kinesis source", aws_options() + OptionTable{"poll_interval"}, {Key, Timestamp}};
    RecordDefinition definition(statement, preparation, traits);
    definition.declare_volatile(
        "Kinesis drops records once their retention period is over, so a restart cannot replay them.");
    AwsSettings settings = settle_aws_settings(arn.region, definition.options);
    return definition.finish(
        "KINESIS ARN " + quote_literal(kinesis.arn),
        std::make_unique<KinesisReader>(
            KinesisStream(std::move(settings), std::move(arn)),
            std::max<Word>(
                kShortestReadInterval.count(),
                definition.options.milliseconds("poll_interval").value_or(kDefaultRoundIntervalMs))));
}

}  // namespace tideline::connectors
