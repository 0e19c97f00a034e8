#include "connectors/s3/bucket.h"

#include <pugixml.hpp>

#include "core/spelling.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kRangeBytes = std::size_t{4} << 20;

/// Keys are listed encoded as a form's fields are, since XML cannot hold every character.
std::string form_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '%' && at + 2 < text.size()) {
            decoded +=
                static_cast<char>(ascii::hex_value(text[at + 1]) * 16 + ascii::hex_value(text[at + 2]));
            at += 2;
        } else {
            decoded += text[at] == '+' ? ' ' : text[at];
        }
    }
    return decoded;
}

/// Empty unless the response is one of S3's errors, with that field.
std::string error_field(const HttpResponse& response, const char* name) {
    pugi::xml_document document;
    if (!response.is_ok()) document.load_buffer(response.body.data(), response.body.size());
    return document.child("Error").child_value(name);
}

}  // namespace

class Bucket::ObjectBytes final : public ByteStream {
public:
    ObjectBytes(Bucket& bucket, S3Object object, std::stop_token stop)
        : bucket_(bucket), object_(std::move(object)), stop_(std::move(stop)) {}

    std::string_view read() override {
        const std::size_t wanted = std::min(kRangeBytes, object_.size - offset_);
        if (wanted == 0) return {};
        HttpResponse response = bucket_.get(
            "/" + percent_encoded(object_.key, "/"),
            {"If-Match: " + object_.etag, fmt::format("Range: bytes={}-{}", offset_, offset_ + wanted - 1)},
            stop_);
        if (response.status == 404 || response.status == 412 || response.status == 416)
            throw ObjectChanged(object_.key);
        const std::string code = error_field(response, "Code");
        if (code == "InvalidObjectState")
            throw ObjectWithheld("it is archived, and must first be restored (InvalidObjectState)");
        if (code == "AccessDenied") throw ObjectWithheld(bucket_.refusal(response));
        if (!response.is_ok()) throw bucket_.refusal(response);
        if (response.body.size() != wanted)
            throw Outage("the S3 server did not send the range that was asked for");
        piece_ = std::move(response.body);
        offset_ += wanted;
        return piece_;
    }

private:
    Bucket& bucket_;
    S3Object object_;
    std::stop_token stop_;
    std::size_t offset_ = 0;
    std::string piece_;
};

Bucket::Bucket(AwsSettings settings, std::string name, KeyPattern pattern)
    : aws_(std::move(settings), "s3"), name_(std::move(name)), pattern_(std::move(pattern)) {
    if (name_.empty() || percent_encoded(name_) != name_) {
        throw Error(sqlstate::kInvalidParameterValue, "{} is not a bucket's name", quote_literal(name_))
            .with_hint("Give the name alone, and choose a folder with MATCHING 'folder/**'.");
    }
    // A name with points in it is not covered by the certificate of S3's virtual hosts.
    const bool has_own_host = !aws_.settings().endpoint && name_.find('.') == std::string::npos;
    url_ = has_own_host ? fmt::format("https://{}.{}", name_, aws_.host())
                        : aws_.settings().endpoint.value_or("https://" + aws_.host()) + "/" + name_;
}

HttpResponse Bucket::get(const std::string& target, std::vector<std::string> headers,
                         const std::stop_token& stop) {
    try {
        return aws_.send({url_ + target, std::move(headers)}, stop);
    } catch (const Outage& outage) {
        throw Outage(fmt::format("could not reach bucket \"{}\": {}", name_, outage.message));
    }
}

Outage Bucket::refusal(const HttpResponse& response) const {
    const auto header = response.headers.find("x-amz-bucket-region");
    const std::string region =
        aws_.shown(header != response.headers.end() ? header->second : error_field(response, "Region"));
    if (!region.empty() && region != aws_.settings().region &&
        (response.status / 100 == 3 || response.status == 400))
        return Outage(fmt::format("bucket \"{}\" is not in region {}; create the source WITH (region = {})",
                                  name_, aws_.settings().region, quote_literal(region)));
    const std::string code = error_field(response, "Code");
    return Outage(fmt::format("bucket \"{}\": HTTP {} {}", name_, response.status,
                              code.empty() ? "with an answer that is not S3's"
                                           : aws_.shown(code + ": " + error_field(response, "Message"))));
}

std::vector<S3Object> Bucket::list(const std::stop_token& stop) {
    std::vector<S3Object> objects;
    std::string token;
    do {
        const HttpResponse response =
            get(fmt::format("/?{}encoding-type=url&list-type=2&prefix={}",
                            token.empty() ? "" : "continuation-token=" + percent_encoded(token) + "&",
                            percent_encoded(pattern_.prefix())),
                {}, stop);
        pugi::xml_document document;
        const bool is_whole = document.load_buffer(response.body.data(), response.body.size());
        const pugi::xml_node page = document.child("ListBucketResult");
        if (!response.is_ok() || !is_whole || !page) throw refusal(response);
        const bool is_encoded = std::string_view(page.child_value("EncodingType")) == "url";
        for (const pugi::xml_node entry : page.children("Contents")) {
            const char* key = entry.child_value("Key");
            S3Object object{is_encoded ? form_decoded(key) : key, entry.child_value("ETag"),
                            entry.child("Size").text().as_ullong()};
            const bool is_folder = object.key.ends_with('/') && object.size == 0;
            if (!is_folder && pattern_.matches(object.key)) objects.push_back(std::move(object));
        }
        const bool has_more = page.child("IsTruncated").text().as_bool();
        const std::string previous =
            std::exchange(token, has_more ? page.child_value("NextContinuationToken") : "");
        if (has_more && (token.empty() || token == previous))
            throw Outage("the S3 server does not say how its list goes on");
    } while (!token.empty());
    return objects;
}

std::unique_ptr<ByteStream> Bucket::open(S3Object object, std::stop_token stop) {
    return std::make_unique<ObjectBytes>(*this, std::move(object), std::move(stop));
}

bool Bucket::is_readable(S3Object object, const std::stop_token& stop) {
    object.size = 1;
    try {
        open(std::move(object), stop)->read();
        return true;
    } catch (const ObjectWithheld&) {
        return false;
    }
}

}  // namespace tideline::connectors
