#pragma once

#include "sheets/lines.h"

namespace tideline::widgets {

/// The columns that tell a result's rows apart. A subscription sends an update as a removal and an addition,
/// and those are taken for one row if they agree in these. Where the engine knows of no key, it is the fewest
/// leading columns that have been enough so far.
class RowKey {
public:
    explicit RowKey(const api::Started& result);

    /// Takes in more columns, if these rows need them. A large result is sampled, and only when it has
    /// doubled.
    void learn(const Lines& rows);
    /// False once it has every column, which leaves none to update.
    bool is_useful() const { return key_.size() < columns_; }

    int compare(const Line& a, const Line& b) const;
    /// For the algorithms, which copy what they are given.
    auto less() const {
        return [this](const Line& a, const Line& b) { return compare(a, b) < 0; };
    }

private:
    std::size_t columns_;
    bool is_known_;
    std::vector<std::uint32_t> key_;
    std::size_t learnt_size_ = 0;
};

}  // namespace tideline::widgets
