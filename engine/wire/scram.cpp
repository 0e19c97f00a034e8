#include "wire/scram.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <utf8proc.h>

#include "core/system/random_bytes.h"
#include "core/system/sha256.h"
#include "wire/messages/message.h"

namespace tideline::wire {
namespace {

constexpr int kIterations = 4096;
constexpr std::size_t kSaltBytes = 16;
constexpr std::size_t kNonceBytes = 18;
constexpr std::size_t kKeyBytes = kSha256Bytes;

const unsigned char* octets(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* writable(std::string& bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

Fatal malformed_scram(std::string_view problem) {
    return Fatal(sqlstate::kProtocolViolation, "malformed SCRAM message: {}", problem);
}

std::string decode_proof(std::string_view text) {
    std::string proof;
    if (!absl::Base64Unescape(std::string(text), &proof) || proof.size() != kKeyBytes ||
        absl::Base64Escape(proof) != text)
        throw malformed_scram("the proof is not a key in base 64");
    return proof;
}

std::string normalised(const std::string& password) {
    utf8proc_uint8_t* mapped = nullptr;
    const auto steps = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE |
                                                      UTF8PROC_IGNORE);
    const auto length = utf8proc_map(octets(password), std::ssize(password), &mapped, steps);
    std::string result = length > 0 ? std::string(mapped, mapped + length) : password;
    std::free(mapped);
    return result;
}

ScramSecret::Keys derive_keys(const std::string& password, const std::string& salt) {
    std::string salted(kKeyBytes, '\0');
    ensure(PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), octets(salt),
                             static_cast<int>(salt.size()), kIterations, EVP_sha256(), kKeyBytes,
                             writable(salted)) == 1,
           "OpenSSL has PBKDF2");
    return {sha256(hmac_sha256(salted, "Client Key")), hmac_sha256(salted, "Server Key")};
}

}  // namespace

ScramSecret::ScramSecret(const std::string& password)
    : salt(random_bytes(kSaltBytes)), keys{derive_keys(password, salt)} {
    if (const std::string prepared = normalised(password); prepared != password)
        keys.push_back(derive_keys(prepared, salt));
}

std::string ScramExchange::challenge(std::string_view client_first) {
    if (!client_first.starts_with("n,,n=") && !client_first.starts_with("y,,n="))
        throw malformed_scram("expected a user name, with no channel binding or authorization identity");
    const std::string_view header = client_first.substr(0, 3);
    const std::string_view bare = client_first.substr(header.size());

    std::string_view nonce = bare.substr(std::min(bare.find(','), bare.size()));
    if (!nonce.starts_with(",r=")) throw malformed_scram("expected a nonce");
    nonce.remove_prefix(3);
    nonce = nonce.substr(0, nonce.find(','));

    const std::string both_nonces =
        fmt::format("r={}{}", nonce, absl::Base64Escape(random_bytes(kNonceBytes)));
    std::string server_first =
        fmt::format("{},s={},i={}", both_nonces, absl::Base64Escape(secret_.salt), kIterations);
    expected_final_ = fmt::format("c={},{},", absl::Base64Escape(std::string(header)), both_nonces);
    transcript_ = fmt::format("{},{},", bare, server_first);
    return server_first;
}

std::optional<std::string> ScramExchange::verify(std::string_view client_final) const {
    const std::size_t proof_at = client_final.rfind(",p=");
    if (proof_at == std::string_view::npos || !client_final.starts_with(expected_final_))
        throw malformed_scram("expected this exchange's nonce, and a proof");
    const std::string proof = decode_proof(client_final.substr(proof_at + 3));
    const std::string signed_text = transcript_ + std::string(client_final.substr(0, proof_at));

    for (const ScramSecret::Keys& keys : secret_.keys) {
        std::string client_key = hmac_sha256(keys.stored, signed_text);
        for (std::size_t i = 0; i < kKeyBytes; ++i)
            client_key[i] = static_cast<char>(client_key[i] ^ proof[i]);
        if (CRYPTO_memcmp(sha256(client_key).data(), keys.stored.data(), kKeyBytes) == 0)
            return "v=" + absl::Base64Escape(hmac_sha256(keys.server, signed_text));
    }
    return std::nullopt;
}

}  // namespace tideline::wire
