// How text sorts and changes case. Under every collation, texts are equal only if their bytes are.
#pragma once

#include <string>
#include <string_view>

namespace tideline {

/// This one sorts by bytes, and knows the cases of all of Unicode, as text that names no collation does.
class Collation {
public:
    explicit Collation(std::string name = "default") : name_(std::move(name)) {}
    virtual ~Collation() = default;

    /// By PostgreSQL's name for it, such as "C", "de-x-icu" or "en_US.utf8". It lives for ever. Throws if
    /// this computer lacks it.
    static const Collation* named(std::string_view name);
    static const Collation& or_default(const Collation* collation);
    /// The name of one that stands for another database's, whose rules this computer lacks.
    static std::string foreign_name(std::string_view name, bool is_deterministic);

    const std::string& name() const { return name_; }
    /// Negative, zero or positive.
    int compare(std::string_view a, std::string_view b) const {
        const int order = compare_by_rules(a, b);
        return order != 0 ? order : a.compare(b);
    }
    virtual bool sorts_by_bytes() const { return true; }
    /// Whether its order and its letters are known here. If not, queries that depend on them are refused.
    virtual bool is_known() const { return true; }
    /// False for a foreign one that finds different texts equal.
    virtual bool is_deterministic() const { return true; }
    virtual bool has_only_ascii_letters() const { return false; }
    virtual std::string lower(std::string_view text) const;
    virtual std::string upper(std::string_view text) const;
    /// Gives each word a capital, and the rest lower case.
    virtual std::string capitalised(std::string_view text) const;

private:
    virtual int compare_by_rules(std::string_view /*a*/, std::string_view /*b*/) const { return 0; }
    virtual bool is_in_words(char32_t character) const;

    std::string name_;
};

}  // namespace tideline
