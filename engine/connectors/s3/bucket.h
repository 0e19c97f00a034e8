// Lists and reads the objects of an S3 bucket that match a pattern.
#pragma once

#include "connectors/aws/aws_client.h"
#include "connectors/framing/record_stream.h"
#include "connectors/s3/key_pattern.h"

namespace tideline::connectors {

struct S3Object {
    std::string key;
    std::string etag;
    std::size_t size = 0;
};

/// The object is no longer the one that was listed.
struct ObjectChanged : Outage {
    explicit ObjectChanged(const std::string& key)
        : Outage(fmt::format("object \"{}\" was replaced or removed while it was being read",
                             presentable(key))) {}
};

/// The object is archived, or not for these credentials to read. Others may still be.
struct ObjectWithheld : Outage {
    using Outage::Outage;
};

/// Whatever keeps S3 from answering is an Outage.
class Bucket {
public:
    /// Throws if `name` could not be a bucket's.
    Bucket(AwsSettings settings, std::string name, KeyPattern pattern);

    const std::string& name() const { return name_; }
    /// In the order of their keys.
    std::vector<S3Object> list(const std::stop_token& stop);
    /// It asks for a range at a time, so a failed read can be tried again. It must not outlive the bucket.
    std::unique_ptr<ByteStream> open(S3Object object, std::stop_token stop);
    /// Whether it can be read now.
    bool is_readable(S3Object object, const std::stop_token& stop);

private:
    class ObjectBytes;

    HttpResponse get(const std::string& target, std::vector<std::string> headers,
                     const std::stop_token& stop);
    Outage refusal(const HttpResponse& response) const;

    AwsClient aws_;
    std::string name_;
    KeyPattern pattern_;
    std::string url_;
};

}  // namespace tideline::connectors
