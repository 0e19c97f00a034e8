#pragma once

#include <QString>

#include <deque>
#include <span>
#include <stop_token>

#include "sheets/lines.h"
#include "sheets/row_key.h"

namespace tideline::widgets {

/// How the user wants the lines.
struct Arrangement {
    std::optional<SortKey> key;
    QString filter;  ///< Text that some cell must contain, in any case.

    bool operator==(const Arrangement&) const = default;
};

struct Tally {
    api::Time time = 0;
    std::int64_t added = 0;
    std::int64_t removed = 0;
};

enum class SheetPart : std::uint8_t { Rows, Changes };
enum class RowChange : std::uint8_t { None, Added, Removed, Updated };

/// A result at one time, with the changes that led to it. Pooled threads make each sheet from a copy of the
/// last, and the window shows only finished ones, so it can never show part of a timestamp.
class Sheet {
public:
    static constexpr std::size_t kLongestLog = 100'000;

    /// With no lines, and not yet loaded.
    explicit Sheet(const api::Started& result);

    bool is_loaded() const { return is_loaded_; }
    /// Of the snapshot or the last change.
    api::Time time() const { return time_; }
    const Arrangement& arrangement() const { return arrangement_; }
    /// Those that pass the filter. The change log has its newest first.
    const Lines& lines(SheetPart part) const;
    const Lines& unfiltered(SheetPart part) const { return part == SheetPart::Rows ? rows_.all : log_.all; }
    RowChange change_of(const Line& line, SheetPart part) const;
    /// The row that a line of the rows replaced, while it is marked as updated. Otherwise null.
    const RowRef* former_row(const Line& line) const;
    /// Where a line of the sheet before this one is now, even if it has been updated.
    std::optional<std::size_t> follow(const Line& earlier, SheetPart part) const;
    /// Whether the query or the user has put the rows in an order.
    bool is_ordered() const { return arrangement_.key || is_ordered_; }

    const std::optional<Tally>& last_change() const { return last_change_; }
    /// What the latest `apply` did, with the changes that cancelled out left out. It is exact only if
    /// every removed row could linger.
    const Tally& net_change() const { return net_change_; }
    /// The log is whole after this time.
    api::Time log_start() const { return log_start_; }
    std::int64_t dropped_changes() const { return dropped_changes_; }
    /// The most copies that any line has stood for.
    std::int64_t most_copies() const { return most_copies_; }

    /// A query's rows, in the order given.
    void load_result(const std::vector<api::RowsPtr>& batches, api::Time time);
    void load_snapshot(const api::Changes& snapshot);
    /// Marks the net difference. At most `most_lingering` removed rows stay, to be seen going.
    void apply(std::span<const api::Changes> timestamps, std::size_t most_lingering);
    /// Unmarks the changes up to `time`, and lets the rows that they removed go.
    void settle(api::Time time);
    /// If it is stopped, the sheet stays as it was.
    void arrange(const Arrangement& arrangement, const std::stop_token& stop = {});

private:
    struct Part {
        Lines all;
        std::optional<Lines> matching;
        std::size_t columns = 0;
    };

    struct Update {
        Line line;
        RowRef former;
    };
    /// Those of one `apply`, in the order of `key_`. They are kept apart from the lines, which are copied
    /// far more often, and would keep the old rows for ever.
    struct Updates {
        api::Time time = 0;
        std::shared_ptr<const std::vector<Update>> by_key;
    };

    const Update* find_update(const Updates& updates, const Line& line) const;
    bool matches(const Part& part, const Line& line) const;
    void update(Part& part, const Line& key, const std::function<bool(Line&)>& change);
    void reset(Part& part, LineOrder order, std::vector<Line> lines);
    void refilter(Part& part, const Lines& candidates, const std::stop_token& stop = {}) const;
    /// Adds the rows that are new to `added`.
    void apply(const api::Changes& changes, api::Time baseline, std::size_t most_lingering,
               std::vector<Line>& added);
    void pair_updates(api::Time baseline, std::vector<Line> added);
    void log(const api::Changes& changes);
    void trim_log();
    void drop_oldest_lingering();
    void recount();

    bool enveloped_;
    bool is_loaded_ = false;
    api::Time time_ = 0;
    Arrangement arrangement_;
    Part rows_, log_;
    RowKey key_;
    bool is_ordered_;
    std::deque<Updates> updates_;  ///< In time order, until they settle.
    api::Time settled_ = 0;
    std::deque<Line> lingering_;  ///< In time order.
    std::optional<Tally> last_change_;
    Tally net_change_;
    api::Time log_start_ = 0;
    std::int64_t logged_ = 0, dropped_changes_ = 0, most_copies_ = 0;
};

using SheetPtr = std::shared_ptr<const Sheet>;

SheetPtr share_sheet(Sheet sheet);
/// The columns of the rows themselves, whatever envelope the changes come in.
const std::vector<api::ResultColumn>& row_columns(const api::Started& result);

}  // namespace tideline::widgets
