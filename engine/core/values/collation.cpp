#include "core/values/collation.h"

#include <langinfo.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/coll.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <cwctype>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/utf8.h"

namespace tideline {
namespace {

/// "C" and "POSIX", to which only ASCII has letters.
class AsciiCollation final : public Collation {
public:
    using Collation::Collation;

    std::string lower(std::string_view text) const override { return ascii::lowered(text); }
    std::string upper(std::string_view text) const override { return ascii::uppered(text); }
    bool has_only_ascii_letters() const override { return true; }

private:
    bool is_in_words(char32_t character) const override {
        return character < 0x80 && utf8::is_alphanumeric(character);
    }
};

constexpr std::string_view kForeignPrefix = "unavailable: ";
constexpr std::string_view kNondeterministicPrefix = "nondeterministic: ";

class ForeignCollation final : public Collation {
public:
    using Collation::Collation;

    bool is_known() const override { return false; }
    bool is_deterministic() const override { return name().starts_with(kForeignPrefix); }
};

class IcuCollation final : public Collation {
public:
    IcuCollation(std::string name, const icu::Locale& locale) : Collation(std::move(name)), locale_(locale) {
        UErrorCode status = U_ZERO_ERROR;
        collator_.reset(icu::Collator::createInstance(locale, status));
        ensure(U_SUCCESS(status) != 0, "ICU has rules for each locale that it lists");
    }

    /// Null unless ICU lists the locale.
    static std::unique_ptr<Collation> find(const std::string& name, std::string_view tag) {
        if (tag == "und") return std::make_unique<IcuCollation>(name, icu::Locale::getRoot());
        std::int32_t count = 0;
        const icu::Locale* locales = icu::Locale::getAvailableLocales(count);
        for (const icu::Locale& locale : std::span(locales, count)) {
            UErrorCode status = U_ZERO_ERROR;
            if (locale.toLanguageTag<std::string>(status) == tag)
                return std::make_unique<IcuCollation>(name, locale);
        }
        return nullptr;
    }

    bool sorts_by_bytes() const override { return false; }
    std::string lower(std::string_view text) const override {
        return mapped(text, icu::CaseMap::utf8ToLower);
    }
    std::string upper(std::string_view text) const override {
        return mapped(text, icu::CaseMap::utf8ToUpper);
    }
    std::string capitalised(std::string_view text) const override {
        return mapped(text, [](const char* locale, std::uint32_t options, icu::StringPiece from,
                               icu::ByteSink& to, icu::Edits* edits, UErrorCode& status) {
            icu::CaseMap::utf8ToTitle(locale, options, nullptr, from, to, edits, status);
        });
    }

private:
    using CaseMap = void (*)(const char*, std::uint32_t, icu::StringPiece, icu::ByteSink&, icu::Edits*,
                             UErrorCode&);

    std::string mapped(std::string_view text, CaseMap map) const {
        std::string result;
        icu::StringByteSink sink(&result);
        UErrorCode status = U_ZERO_ERROR;
        map(locale_.getName(), 0, text, sink, nullptr, status);
        return result;
    }

    int compare_by_rules(std::string_view a, std::string_view b) const override {
        UErrorCode status = U_ZERO_ERROR;
        return collator_->compareUTF8(a, b, status);
    }

    icu::Locale locale_;
    std::unique_ptr<icu::Collator> collator_;
};

class LibcCollation final : public Collation {
public:
    LibcCollation(std::string name, locale_t locale) : Collation(std::move(name)), locale_(locale) {}
    LibcCollation(const LibcCollation&) = delete;
    LibcCollation& operator=(const LibcCollation&) = delete;
    ~LibcCollation() override { freelocale(locale_); }

    /// Null unless the locale is installed, in UTF-8. The C library would take a name with a slash for a
    /// path.
    static std::unique_ptr<Collation> find(const std::string& name) {
        if (name.empty() || name.find_first_of("/;") != std::string::npos) return nullptr;
        const std::string full = name.find('.') == std::string::npos ? name + ".UTF-8" : name;
        const locale_t locale = newlocale(LC_COLLATE_MASK | LC_CTYPE_MASK, full.c_str(), nullptr);
        if (locale == nullptr) return nullptr;
        auto collation = std::make_unique<LibcCollation>(name, locale);
        return nl_langinfo_l(CODESET, locale) == std::string_view("UTF-8") ? std::move(collation) : nullptr;
    }

    bool sorts_by_bytes() const override { return false; }
    std::string lower(std::string_view text) const override { return mapped(text, towlower_l); }
    std::string upper(std::string_view text) const override { return mapped(text, towupper_l); }

private:
    std::string mapped(std::string_view text, wint_t (*map)(wint_t, locale_t)) const {
        std::string result;
        while (!text.empty()) utf8::append(result, map(utf8::code_point(utf8::take(text)), locale_));
        return result;
    }

    int compare_by_rules(std::string_view a, std::string_view b) const override {
        return strcoll_l(std::string(a).c_str(), std::string(b).c_str(), locale_);
    }

    locale_t locale_;
};

std::unique_ptr<Collation> find_collation(const std::string& name) {
    constexpr std::string_view kIcuEnding = "-x-icu";
    constexpr std::array kByBytes{"default", "ucs_basic", "C.utf8", "C.UTF-8", "pg_c_utf8"};
    if (std::ranges::count(kByBytes, name) > 0) return std::make_unique<Collation>(name);
    if (name == "C" || name == "POSIX") return std::make_unique<AsciiCollation>(name);
    if (name.starts_with(kForeignPrefix) || name.starts_with(kNondeterministicPrefix))
        return std::make_unique<ForeignCollation>(name);
    if (name == "unicode") return IcuCollation::find(name, "und");
    if (name.ends_with(kIcuEnding))
        return IcuCollation::find(name, name.substr(0, name.size() - kIcuEnding.size()));
    return LibcCollation::find(name);
}

}  // namespace

const Collation* Collation::named(std::string_view name) {
    static std::mutex mutex;
    static std::map<std::string, std::unique_ptr<Collation>, std::less<>> known;
    const std::scoped_lock lock(mutex);
    if (const auto found = known.find(name); found != known.end()) return found->second.get();
    if (auto collation = find_collation(std::string(name)))
        return (known[std::string(name)] = std::move(collation)).get();
    throw Error(sqlstate::kUndefinedObject, R"(collation "{}" for encoding "UTF8" does not exist)", name)
        .with_hint(R"(Install that locale on this computer, or name one of ICU's, such as "en-US-x-icu".)");
}

const Collation& Collation::or_default(const Collation* collation) {
    static const Collation usual;
    return collation != nullptr ? *collation : usual;
}

std::string Collation::foreign_name(std::string_view name, bool is_deterministic) {
    return fmt::format("{}{}", is_deterministic ? kForeignPrefix : kNondeterministicPrefix,
                       utf8::clip(name, 40));
}

std::string Collation::lower(std::string_view text) const {
    return utf8::to_lower(text);
}

std::string Collation::upper(std::string_view text) const {
    return utf8::to_upper(text);
}

std::string Collation::capitalised(std::string_view text) const {
    std::string result;
    for (bool in_word = false; !text.empty();) {
        const std::string_view character = utf8::take(text);
        result += in_word ? lower(character) : upper(character);
        in_word = is_in_words(utf8::code_point(character));
    }
    return result;
}

bool Collation::is_in_words(char32_t character) const {
    return utf8::is_alphanumeric(character);
}

}  // namespace tideline
