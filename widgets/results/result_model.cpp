#include "results/result_model.h"

#include "bridge/event_times.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr std::size_t kLongestCell = 300;

QString cell_text(const std::string& value) {
    const auto bytes = static_cast<qsizetype>(std::min(value.size(), 4 * kLongestCell + 4));
    return shortened(QString::fromUtf8(value.data(), bytes), kLongestCell)
        .replace('\n', "↵")
        .replace('\r', "")
        .replace('\t', ' ');
}

}  // namespace

QString format_copies(std::int64_t copies) {
    return copies == 0 || copies == 1 ? QString() : "×" + format_count(copies);
}

ResultModel::ResultModel(const api::Started& result, SheetPart part)
    : grid_{std::make_shared<Sheet>(result), part,
            part == SheetPart::Rows ? row_columns(result) : result.columns, result.unix_milliseconds},
      has_times_of_day_(grid_.column_count()) {}

void ResultModel::show(const SheetPtr& sheet) {
    if (sheet == grid_.sheet) return;
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const SheetPtr last = std::exchange(grid_.sheet, sheet);
    find_days();
    const QModelIndexList before = persistentIndexList();
    QModelIndexList after;
    after.reserve(before.size());
    std::pair<int, std::optional<std::size_t>> moved{-1, {}};
    for (const QModelIndex& old : before) {
        if (old.row() != moved.first)
            moved = {old.row(), sheet->follow(last->lines(part())[old.row()], part())};
        after << (moved.second ? index(static_cast<int>(*moved.second), old.column()) : QModelIndex());
    }
    changePersistentIndexList(before, after);
    emit layoutChanged({}, VerticalSortHint);
}

Line ResultModel::copy_of_line(int position) const {
    Line copy = line(position);
    if (change(position) == RowChange::Updated)
        copy.was = std::make_shared<RowRef>(*sheet()->former_row(copy));
    return copy;
}

int ResultModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(grid_.lines().size());
}

int ResultModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : grid_.column_count();
}

QVariant ResultModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (role == Qt::TextAlignmentRole) return alignment(index.column());
    if (role == kFormerRole) {
        const Line& own = line(index.row());
        const RowRef* former = part() == SheetPart::Rows ? sheet()->former_row(own) : nullptr;
        if (former == nullptr || former->compare(index.column(), own.row) == 0) return {};
        return display_text(former->text(index.column()), index.column());
    }
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != kValueRole) return {};
    const auto text = grid_.cell(index.row(), index.column());
    if (role == Qt::DisplayRole) return display_text(text, index.column());
    if (!text) return {};
    const QString value = QString::fromStdString(*text);
    return role == Qt::ToolTipRole ? plain_tooltip(value) : value;
}

QVariant ResultModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (section < 0 || section >= (orientation == Qt::Vertical ? rowCount() : columnCount())) return {};
    if (orientation == Qt::Vertical) {
        if (role != Qt::DisplayRole) return {};
        const std::array<QString, 4> signs{"", "+ ", "− ", ""};
        const std::int64_t copies = line(section).copies;
        return (signs.at(static_cast<std::size_t>(change(section))) +
                format_copies(part() == SheetPart::Changes ? std::abs(copies) : copies))
            .trimmed();
    }
    const api::ResultColumn& column = grid_.column(section);
    switch (role) {
        case Qt::DisplayRole: return QString::fromStdString(column.name);
        case Qt::ToolTipRole: return plain_tooltip(QString::fromStdString(column.name + ": " + column.type));
        case Qt::TextAlignmentRole: return alignment(section);
        default: return {};
    }
}

Qt::ItemFlags ResultModel::flags(const QModelIndex& index) const {
    // SQL cannot tell one copy of a row from another.
    const bool can_edit = editable_ && index.isValid() && line(index.row()).copies == 1;
    return QAbstractTableModel::flags(index) | (can_edit ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

bool ResultModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable)) return false;
    const auto text = value.isValid() ? std::optional(value.toString().toStdString()) : std::nullopt;
    if (text != grid_.cell(index.row(), index.column()))
        emit edit_requested(line(index.row()), index.column(), text);
    return true;
}

void ResultModel::sort(int column, Qt::SortOrder order) {
    if (column < 0 || column >= columnCount())
        emit sort_requested(std::nullopt);
    else
        emit sort_requested(SortKey{static_cast<std::size_t>(column), order == Qt::DescendingOrder});
}

QString ResultModel::display_text(const std::optional<std::string>& value, int column) const {
    if (!value) return "NULL";
    const api::ResultColumn& kind = grid_.column(column);
    if (kind.category == api::ResultColumn::Category::Number) return rounded_number(cell_text(*value));
    const bool is_day = !has_times_of_day_[column] && is_dated_type(kind.type) && is_midnight(*value);
    return is_day ? cell_text(*value).section(' ', 0, 0) : cell_text(*value);
}

/// A sample will do, since it only keeps a column alike: a time other than midnight is always shown.
void ResultModel::find_days() {
    constexpr int kSample = 16;
    for (int column = 0; column < columnCount(); ++column) {
        if (!is_dated_type(grid_.column(column).type)) continue;
        for (int row = 0; row < rowCount() && !has_times_of_day_[column]; row += rowCount() / kSample + 1)
            has_times_of_day_[column] = !is_midnight(grid_.cell(row, column).value_or(""));
    }
}

QVariant ResultModel::alignment(int column) const {
    const bool is_number = grid_.column(column).category == api::ResultColumn::Category::Number;
    return (Qt::AlignVCenter | (is_number ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

}  // namespace tideline::widgets
