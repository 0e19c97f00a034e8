// FROM S3. A new object adds its rows. Nothing says which rows came from which object, so when one is
// replaced or removed, all are read again.
#include <deque>

#include "connectors/connectors.h"
#include "connectors/records/record_definition.h"
#include "connectors/s3/bucket.h"
#include "core/spelling.h"

namespace tideline::connectors {

namespace {

constexpr Word kDefaultScanIntervalMs = 10'000;
constexpr std::size_t kWithheldTriesPerScan = 10;

class S3Reader final : public RecordReader {
public:
    S3Reader(std::unique_ptr<Bucket> bucket, Framing framing, Time scan_interval, bool is_nonvolatile)
        : bucket_(std::move(bucket)),
          framing_(std::move(framing)),
          scan_interval_(scan_interval),
          is_nonvolatile_(is_nonvolatile) {}

    const Record* next(const std::stop_token& stop) override {
        if (!has_listing_ && scan(stop)) return &fresh_start;
        for (; !unread_.empty(); close_object()) {
            const S3Object& object = unread_.front();
            if (!records_) open_object(stop);
            try {
                if (const Record* record = next_in_object()) return record;
                read_[object.key] = object.etag;
            } catch (const ObjectChanged&) {
                has_listing_ = false;
                throw;
            } catch (const ObjectWithheld& refusal) {
                withheld_.push_back(object.key);
                return give_up_on(object, refusal.message);
            } catch (const Outage&) {
                throw;
            } catch (const Error& error) {
                throw_if_stopped(stop);
                return give_up_on(object, error.message);
            }
        }
        has_listing_ = false;
        return nullptr;
    }

    std::optional<Time> pause() const override { return scan_interval_; }
    std::string subject() const override { return fmt::format("bucket \"{}\"", bucket_->name()); }

    void save(PositionWriter& position) const override {
        position.version(1)
            .text(partial_.object.key)
            .text(partial_.object.etag)
            .number(partial_.object.size)
            .number(partial_.records);
        position.number(read_.size());
        for (const auto& [key, etag] : read_) position.text(key).text(etag);
        position.number(withheld_.size());
        for (const std::string& key : withheld_) position.text(key);
    }
    void restore(PositionReader& position) override {
        const std::uint64_t version = position.version();
        partial_ = {{position.text(), position.text(), position.number()}, position.number()};
        for (std::uint64_t left = position.number(); left > 0; --left) {
            const std::string key = position.text();
            read_[key] = position.text();
        }
        for (std::uint64_t left = version > 0 ? position.number() : 0; left > 0; --left)
            withheld_.push_back(position.text());
    }

private:
    struct PartlyRead {
        S3Object object;
        std::uint64_t records = 0;
    };

    using Listing = std::map<std::string, S3Object>;

    /// True if all must be read again.
    bool scan(const std::stop_token& stop) {
        Listing listed;
        for (S3Object& object : bucket_->list(stop)) listed[object.key] = std::move(object);
        const bool starts_afresh = has_changed(listed) || has_been_released(listed, stop);
        records_.reset();
        unread_.clear();
        if (starts_afresh) {
            read_.clear();
            withheld_.clear();
            partial_ = {};
        }
        if (partial_.records > 0) {
            unread_.push_back(partial_.object);
            listed.erase(partial_.object.key);
        }
        for (auto& [key, object] : listed) {
            if (!read_.contains(key)) unread_.push_back(std::move(object));
        }
        has_listing_ = true;
        return starts_afresh;
    }

    /// Whether an object that was read, even in part, has been replaced or removed.
    bool has_changed(const Listing& listed) const {
        const auto differs = [&](const std::string& key, const std::string& etag) {
            if (listed.contains(key) && listed.at(key).etag == etag) return false;
            if (!is_nonvolatile_) return true;
            throw Error(sqlstate::kObjectNotInPrerequisiteState,
                        "{} is declared nonvolatile, but object \"{}\" was {}", subject(), presentable(key),
                        listed.contains(key) ? "replaced" : "removed")
                .with_hint("Restore the object, or drop the source and create it again.");
        };
        return (partial_.records > 0 && differs(partial_.object.key, partial_.object.etag)) ||
               std::ranges::any_of(read_,
                                   [&](const auto& entry) { return differs(entry.first, entry.second); });
    }

    /// Whether an object that was withheld can be read now. Each scan tries a few, in turn.
    bool has_been_released(const Listing& listed, const std::stop_token& stop) {
        for (std::size_t left = std::min(withheld_.size(), kWithheldTriesPerScan); left > 0; --left) {
            if (bucket_->is_readable(listed.at(withheld_[next_try_++ % withheld_.size()]), stop)) return true;
        }
        return false;
    }

    void open_object(const std::stop_token& stop) {
        partial_.object = unread_.front();
        part_ = fmt::format("object \"{}\"", presentable(partial_.object.key));
        bytes_ = bucket_->open(partial_.object, stop);
        records_.emplace(*bytes_, framing_, false, stop);
        passed_ = 0;
    }

    void close_object() {
        records_.reset();
        unread_.pop_front();
        partial_ = {};
    }

    /// Passes over those that an earlier run took.
    const Record* next_in_object() {
        while (Record* record = records_->next()) {
            if (passed_++ < partial_.records) continue;
            record->part = part_;
            record->offset = static_cast<Word>(partial_.records++);
            return record;
        }
        return nullptr;
    }

    const Record* give_up_on(const S3Object& object, std::string_view cause) {
        problem_ = fmt::format("{} cannot be read: {}", passed_ > 0 ? "the rest of it" : "it", cause);
        read_[object.key] = object.etag;
        close_object();
        unreadable_ = {.problem = problem_, .part = part_};
        return &unreadable_;
    }

    std::unique_ptr<Bucket> bucket_;
    Framing framing_;
    Time scan_interval_;
    bool is_nonvolatile_;

    std::map<std::string, std::string> read_;  ///< Each key's ETag.
    std::vector<std::string> withheld_;        ///< Those among them that S3 would not give.
    std::size_t next_try_ = 0;
    PartlyRead partial_;
    std::deque<S3Object> unread_;
    bool has_listing_ = false;

    std::unique_ptr<ByteStream> bytes_;
    std::optional<RecordStream> records_;
    std::uint64_t passed_ = 0;
    std::string part_;
    std::string problem_;
    Record unreadable_;
};

/// The source can be created without it, unless it is to give the columns.
void sniff_first_object(RecordDefinition& definition, Bucket& bucket, const std::stop_token& stop) {
    try {
        const std::vector<S3Object> objects = bucket.list(stop);
        const auto first = std::ranges::find_if(objects, [&](const S3Object& object) {
            return object.size > 0 && bucket.is_readable(object, stop);
        });
        if (first == objects.end())
            throw Outage(objects.empty() ? "no object matches yet"
                                         : "no object matches that has data and can be read");
        definition.sniff([&] { return bucket.open(*first, stop); }, false);
    } catch (const Outage& outage) {
        throw_if_stopped(stop);
        if (!definition.lacks_columns()) return;
        throw Error(outage.state, "the columns cannot be inferred: {}", outage.message)
            .with_hint("Declare them, with their types, after the source's name.");
    }
}

}  // namespace

PreparedSource prepare_connector(const sql::ast::S3Connector& s3, const sql::ast::CreateSource& statement,
                                 const Preparation& preparation) {
    using enum sql::ast::Inclusion::Kind;
    const ConnectorTraits traits{"an S3 source",
                                 aws_options() + OptionTable{"poll_interval", "volatility"},
                                 {LineNumber, Offset},
                                 true};
    RecordDefinition definition(statement, preparation, traits);
    ConnectorOptions& options = definition.options;
    judge_volatility(options, "bucket", "changed by replacing or removing an object", definition.prepared);
    const Word interval = options.milliseconds("poll_interval").value_or(kDefaultScanIntervalMs);
    auto bucket = std::make_unique<Bucket>(settle_aws_settings({}, options), s3.bucket,
                                           KeyPattern(s3.matching.value_or("**")));
    definition.set_compression(s3.compression);
    if (!preparation.is_saved) sniff_first_object(definition, *bucket, preparation.stop);
    return definition.finish(
        fmt::format("S3 DISCOVER OBJECTS{} USING BUCKET SCAN {}{}",
                    s3.matching ? " MATCHING " + quote_literal(*s3.matching) : "", quote_literal(s3.bucket),
                    compression_clause(s3.compression)),
        std::make_unique<S3Reader>(std::move(bucket), definition.framing(), interval,
                                   definition.prepared.volatility == catalog::Volatility::Nonvolatile));
}

}  // namespace tideline::connectors
