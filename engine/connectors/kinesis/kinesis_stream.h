// The calls of the Kinesis Data Streams API that a reader needs.
#pragma once

#include "connectors/aws/aws_client.h"
#include "core/values/json/json.h"

namespace tideline::connectors {

inline constexpr Time kShortestRetentionMs = 24 * 3'600'000;

struct StreamArn {
    /// Throws unless it is like `arn:aws:kinesis:REGION:ACCOUNT:stream/NAME`.
    explicit StreamArn(std::string arn);

    std::string text;
    std::string region;
    std::string name;
};

struct ShardListing {
    std::string id;
    std::vector<std::string> parents;
    bool is_closed = false;
};

struct KinesisRecord {
    std::string sequence_number;
    std::string partition_key;
    std::string data;
    std::optional<Word> arrival;  ///< Unix microseconds.
};

struct ShardPage {
    std::vector<KinesisRecord> records;
    std::optional<std::string> next_iterator;  ///< Nothing at the end of a closed shard.
    bool is_behind = false;
};

/// Whatever keeps Kinesis from answering, throttling included, is an Outage.
class KinesisStream {
public:
    KinesisStream(AwsSettings settings, StreamArn arn)
        : aws_(std::move(settings), "kinesis"), arn_(std::move(arn)) {}

    const std::string& name() const { return arn_.name; }
    std::vector<ShardListing> list_shards(const std::stop_token& stop);
    /// From that record on, or from the oldest kept if `sequence_number` is empty. Nothing if the shard does
    /// not know the number.
    std::optional<std::string> iterator_at(const std::string& shard, const std::string& sequence_number,
                                           const std::stop_token& stop);
    /// How long records are kept, in milliseconds. The least possible, if Kinesis will not say.
    Time retention(const std::stop_token& stop);
    /// Nothing if the iterator has expired.
    std::optional<ShardPage> read(const std::string& iterator, const std::stop_token& stop);

private:
    /// Nothing if it is refused with the exception `foreseen`. `members` are JSON text, without the braces.
    std::optional<std::string> call(std::string_view action, std::string_view members,
                                    const std::stop_token& stop, std::string_view foreseen = {});
    std::string identity() const;

    AwsClient aws_;
    StreamArn arn_;
};

}  // namespace tideline::connectors
