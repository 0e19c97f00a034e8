// Infers columns' types together with the way in which a file spells its numbers and dates.
#pragma once

#include "connectors/sniffing/sniffer.h"
#include "connectors/sniffing/type_inference.h"

namespace tideline::connectors {

/// Reads a column in two conventions at once: 1,234.5 with the month first, and 1.234,5 with the day first.
class ColumnSniffer {
public:
    using Convention = std::size_t;

    /// With `only_times`, text that looks like a number or a boolean is still text.
    explicit ColumnSniffer(const SourceColumn& column, bool only_times = false);

    /// `text` is not empty, and has no spaces around it.
    void observe(std::string_view text, std::size_t line);

    /// Sets each type that is unknown, and settles `decimal_mark` and `date_order` if the values show them.
    static void conclude(const std::vector<ColumnSniffer>& columns, Sniffer& sniffer);

private:
    std::optional<std::string> respell(std::string_view text, Convention convention) const;
    bool fits(Convention convention) const { return !local_.at(convention).settled(); }
    /// Ways of writing a value, of which a second example tells nothing that the first did not.
    enum Shape : std::uint8_t { Other = 0, Integer = 1, Fraction = 2, Day = 4, Moment = 8, Truth = 16 };
    Shape shape_of(std::string_view text) const;
    bool holds_times() const;
    bool proves(Convention convention) const;
    bool is_ambiguous() const {
        return fits(0) && fits(1) && !ambiguous_value_.empty() && odd_first_.empty();
    }
    static std::optional<Convention> settle_decimal_mark(const std::vector<ColumnSniffer>& columns,
                                                         Sniffer& sniffer);
    static std::optional<Convention> settle_date_order(const std::vector<ColumnSniffer>& columns,
                                                       Sniffer& sniffer);
    TypeId verdict(std::optional<Convention> convention, const std::string& name, Sniffer& sniffer) const;

    bool is_declared_;
    bool only_times_;
    TypeInference plain_;
    std::array<TypeInference, 2> local_;
    std::string ambiguous_value_;  ///< The first that both conventions read, but differently.
    std::string obstacle_;         ///< Why a column that began as something else is text.
    std::string odd_first_;        ///< The first value, if that is text. The others are sniffed without it.
    unsigned shapes_seen_ = 0;
    bool is_empty_ = true;
    bool has_comma_ = false;
    bool has_two_marks_ = false;  ///< In one number, which is then no list, version or code.
    bool has_fraction_ = false;
    bool has_spaces_ = false;
    bool has_yes_ = false;
    bool has_no_ = false;
};

}  // namespace tideline::connectors
