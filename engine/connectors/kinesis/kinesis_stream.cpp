#include "connectors/kinesis/kinesis_stream.h"

#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include "connectors/formats/document_decoder.h"
#include "core/spelling.h"
#include "core/values/times/datetime.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kRecordsPerPage = 10'000;

KinesisRecord read_kinesis_record(Json entry) {
    KinesisRecord record{text_member(entry, "SequenceNumber"),
                         present_text(entry, "PartitionKey").value_or("")};
    if (!absl::Base64Unescape(text_member(entry, "Data"), &record.data))
        throw Error(sqlstate::kDataException, "\"Data\" is not base64");
    if (entry.find("ApproximateArrivalTimestamp")) {
        const Numeric seconds = member(entry, "ApproximateArrivalTimestamp", Json::Kind::Number).number();
        record.arrival = checked_timestamp((seconds * Numeric(1'000'000)).to_integer(TypeId::BigInt));
    }
    return record;
}

}  // namespace

StreamArn::StreamArn(std::string arn) : text(std::move(arn)) {
    if (RE2::FullMatch(text, R"(arn:aws[a-z-]*:kinesis:([a-z0-9-]+):\d{12}:stream/([\w.-]{1,128}))", &region,
                       &name))
        return;
    throw Error(sqlstate::kInvalidParameterValue, "{} is not the ARN of a Kinesis stream",
                quote_literal(text))
        .with_hint("One is like 'arn:aws:kinesis:us-east-1:123456789012:stream/orders'.");
}

std::string KinesisStream::identity() const {
    return fmt::format(R"("StreamName": "{}", "StreamARN": "{}")", arn_.name, arn_.text);
}

std::optional<std::string> KinesisStream::call(std::string_view action, std::string_view members,
                                               const std::stop_token& stop, std::string_view foreseen) {
    const HttpResponse response =
        aws_.send({aws_.settings().endpoint.value_or("https://" + aws_.host()) + "/",
                   {"Content-Type: application/x-amz-json-1.1",
                    fmt::format("X-Amz-Target: Kinesis_20131202.{}", action)},
                   fmt::format("{{{}}}", members)},
                  stop);
    if (response.is_ok()) return read_json(response.body);
    if (!foreseen.empty() && response.body.find(foreseen) != std::string::npos) return std::nullopt;
    throw Outage(fmt::format("HTTP {}: {}", response.status, aws_.shown(response.body)));
}

std::vector<ShardListing> KinesisStream::list_shards(const std::stop_token& stop) {
    std::vector<ShardListing> shards;
    std::optional<std::string> token;
    do {
        const std::string document =
            *call("ListShards", token ? R"("NextToken": )" + quoted_json(*token) : identity(), stop);
        const Json page = member(Json(document), "Shards", Json::Kind::Array);
        for (std::size_t i = 0; i < page.size(); ++i) {
            ShardListing& shard = shards.emplace_back(ShardListing{text_member(page[i], "ShardId")});
            shard.is_closed = present_member(member(page[i], "SequenceNumberRange", Json::Kind::Object),
                                             "EndingSequenceNumber")
                                  .has_value();
            for (const std::string_view relation : {"ParentShardId", "AdjacentParentShardId"}) {
                if (const auto parent = present_text(page[i], relation)) shard.parents.push_back(*parent);
            }
        }
        token = present_text(Json(document), "NextToken");
    } while (token);
    return shards;
}

std::optional<std::string> KinesisStream::iterator_at(const std::string& shard,
                                                      const std::string& sequence_number,
                                                      const std::stop_token& stop) {
    const std::string start =
        sequence_number.empty()
            ? R"("TRIM_HORIZON")"
            : R"("AT_SEQUENCE_NUMBER", "StartingSequenceNumber": )" + quoted_json(sequence_number);
    const auto document = call(
        "GetShardIterator",
        fmt::format(R"({}, "ShardId": {}, "ShardIteratorType": {})", identity(), quoted_json(shard), start),
        stop, sequence_number.empty() ? "" : "InvalidArgumentException");
    return document ? std::optional(text_member(Json(*document), "ShardIterator")) : std::nullopt;
}

Time KinesisStream::retention(const std::stop_token& stop) {
    const auto document = call("DescribeStreamSummary", identity(), stop, "AccessDeniedException");
    if (!document) return kShortestRetentionMs;
    const Json summary = member(Json(*document), "StreamDescriptionSummary", Json::Kind::Object);
    return static_cast<Time>(whole_member(summary, "RetentionPeriodHours")) * 3'600'000;
}

std::optional<ShardPage> KinesisStream::read(const std::string& iterator, const std::stop_token& stop) {
    const auto document = call("GetRecords",
                               fmt::format(R"("StreamARN": "{}", "ShardIterator": {}, "Limit": {})",
                                           arn_.text, quoted_json(iterator), kRecordsPerPage),
                               stop, "ExpiredIteratorException");
    if (!document) return std::nullopt;
    const Json answer(*document);
    ShardPage page{.next_iterator = present_text(answer, "NextShardIterator")};
    const Json records = member(answer, "Records", Json::Kind::Array);
    for (std::size_t i = 0; i < records.size(); ++i) page.records.push_back(read_kinesis_record(records[i]));
    // An empty page may only be a stretch of the shard without records.
    page.is_behind =
        records.size() == kRecordsPerPage || present_text(answer, "MillisBehindLatest").value_or("0") != "0";
    return page;
}

}  // namespace tideline::connectors
