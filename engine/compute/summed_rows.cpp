#include "compute/summed_rows.h"
#include "core/values/numbers/short_numeric.h"

namespace tideline::compute {

namespace {

void split(const Column& values, Column& zeros, Buffer<Word>& amounts) {
    zeros.clear();
    amounts.clear();
    if (values.physical() == Physical::Word) {
        amounts.append({values.words(), values.size()});
        zeros.append(values);
        std::fill_n(zeros.words(), zeros.size(), 0);
        return;
    }
    amounts.resize(values.size(), 0);
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (!ShortNumeric::is_encoded_by(values.bytes(row))) {
            zeros.push(values.datum(row));
            continue;
        }
        const ShortNumeric number(values.bytes(row));
        amounts[row] = number.coefficient;
        Numeric::push(zeros, 0, number.scale);
    }
}

}  // namespace

ColumnRefs SummedRows::take_amounts(ColumnRefs columns) {
    columns_.assign(columns.begin(), columns.end());
    for (std::size_t c = 0; c < summed_.size(); ++c) {
        split(*columns_[summed_[c]], zeros_[c], amounts_[c]);
        columns_[summed_[c]] = &zeros_[c];
    }
    return columns_;
}

void SummedRows::spell_out(Buffer<std::uint32_t>& places, Buffer<Match>& matches,
                           std::span<const Int128> totals) {
    // A total too large for a word is made up with copies of this.
    constexpr Word kLargeValue = Word{1} << 62;
    places_.clear();
    matches_.clear();
    values_.clear();
    for (std::size_t i = 0; i < matches.size(); ++i, totals = totals.subspan(summed_.size())) {
        Diff rows_left = matches[i].count;
        const auto add_row = [&](Diff copies) {
            rows_left -= copies;
            places_.push_back(places[i]);
            matches_.push_back({matches[i].row, copies});
            values_.resize(values_.size() + summed_.size(), 0);
            return values_.end() - summed_.size();
        };
        const auto large_copies = [](Int128 total) {
            return fits_word(total) ? 0 : static_cast<Diff>(total / kLargeValue);
        };
        Word* values = add_row(1);
        for (std::size_t c = 0; c < summed_.size(); ++c)
            values[c] = static_cast<Word>(totals[c] - Int128{large_copies(totals[c])} * kLargeValue);
        for (std::size_t c = 0; c < summed_.size(); ++c) {
            if (const Diff copies = large_copies(totals[c]); copies != 0) add_row(copies)[c] = kLargeValue;
        }
        if (rows_left != 0) add_row(rows_left);
    }
    places.swap(places_);
    matches.swap(matches_);
}

void SummedRows::fill(std::uint32_t column, Column& out) const {
    const std::size_t place = std::ranges::find(summed_, column) - summed_.begin();
    if (place == summed_.size()) return;
    const auto amount = [&](std::size_t row) { return values_[row * summed_.size() + place]; };
    if (out.physical() == Physical::Word) {
        for (std::size_t row = 0; row < out.size(); ++row) out.words()[row] = amount(row);
        return;
    }
    filled_.clear();
    for (std::size_t row = 0; row < out.size(); ++row) {
        if (ShortNumeric::is_encoded_by(out.bytes(row)))
            Numeric::push(filled_, amount(row), ShortNumeric(out.bytes(row)).scale);
        else
            filled_.push(out.datum(row));
    }
    std::swap(out, filled_);
}

}  // namespace tideline::compute
