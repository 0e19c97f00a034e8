#include "connectors/postgres/endpoint.h"

#include <libpq-fe.h>

namespace tideline::connectors::postgres {
namespace {

constexpr std::array<std::string_view, 2> kSecretKeywords{"password", "sslpassword"};

/// In a URL, a password's unescaped `@` or `/` leaves the rest of it in the host, the port or the database.
bool spills_password(std::string_view conninfo) {
    if (!conninfo.starts_with("postgresql://") && !conninfo.starts_with("postgres://")) return false;
    conninfo.remove_prefix(conninfo.find("//") + 2);
    const std::string_view address = conninfo.substr(0, conninfo.find('?'));
    const std::size_t end = address.rfind('@');
    const std::string_view login = address.substr(0, end == std::string_view::npos ? 0 : end);
    return login.find(':') < login.rfind('/') + 1 || login.find('@') != std::string_view::npos;
}

void append_setting(std::string& conninfo, std::string_view keyword, std::string_view value) {
    const bool needs_quotes =
        value.empty() || value.find_first_of(" \t\r\n\f\v'\\") != std::string_view::npos;
    conninfo += fmt::format("{}{}={}", conninfo.empty() ? "" : " ", keyword, needs_quotes ? "'" : "");
    for (const char c : value) {
        if (c == '\'' || c == '\\') conninfo += '\\';
        conninfo += c;
    }
    if (needs_quotes) conninfo += '\'';
}

}  // namespace

Endpoint::Endpoint(const std::string& conninfo, SourceOptions& options, const Preparation& preparation,
                   PreparedSource& prepared) {
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
        PQconninfoParse(conninfo.c_str(), nullptr), PQconninfoFree);
    // libpq's own message would quote the string, password and all.
    if (!parsed) {
        throw Error(sqlstate::kInvalidParameterValue, "the connection string is malformed")
            .with_hint("Write it as 'host=… port=… user=… password=… dbname=…', or as a postgresql:// URL.");
    }
    if (spills_password(conninfo)) {
        throw Error(sqlstate::kInvalidParameterValue, "the connection URL is ambiguous")
            .with_hint("In a user's name, a password or a database's name, write @ as %40 and / as %2F.");
    }
    for (const PQconninfoOption* setting = parsed.get(); setting->keyword != nullptr; ++setting) {
        if (setting->val == nullptr) continue;
        if (std::ranges::count(kSecretKeywords, setting->keyword) > 0) {
            options.settle(setting->keyword, setting->val);
        } else {
            append_setting(shown_, setting->keyword, setting->val);
        }
    }
    for (const std::string_view keyword : kSecretKeywords) {
        if (auto secret = options.take_secret(std::string(keyword), preparation, prepared))
            secrets_.emplace_back(keyword, std::move(*secret));
    }
}

std::string Endpoint::conninfo() const {
    std::string whole = shown_;
    for (const auto& [keyword, secret] : secrets_) append_setting(whole, keyword, secret.reveal());
    return whole;
}

std::vector<std::string> Endpoint::with_options(std::vector<std::string> own) {
    for (const std::string_view keyword : kSecretKeywords)
        own.push_back(fmt::format("{}{}", keyword, kSecretSuffix));
    return own;
}

}  // namespace tideline::connectors::postgres
