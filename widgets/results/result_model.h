#pragma once

#include <QAbstractTableModel>

#include "results/grid.h"

namespace tideline::widgets {

/// A sheet's rows, or its changes with their times first. The vertical header says how a line changed, and
/// how many copies of its row it stands for.
class ResultModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The whole value, which is a null QVariant for NULL. The display role is one short line.
    static constexpr int kValueRole = Qt::EditRole;
    /// What a cell displayed before the update that is being marked, if that changed it.
    static constexpr int kFormerRole = Qt::UserRole;

    ResultModel(const api::Started& result, SheetPart part);

    /// Makes any number of insertions, removals and moves as one layout change, so that no view sees a part
    /// of it. Persistent indexes, and so selections, follow their rows.
    void show(const SheetPtr& sheet);
    void set_editable(bool editable) { editable_ = editable; }

    const Grid& grid() const { return grid_; }
    const SheetPtr& sheet() const { return grid_.sheet; }
    SheetPart part() const { return grid_.part; }
    const Line& line(int position) const { return grid_.lines()[position]; }
    /// One that outlasts the sheet, with the row that it replaced if it is marked as updated.
    Line copy_of_line(int position) const;
    RowChange change(int position) const { return sheet()->change_of(line(position), part()); }
    /// Counting every copy, and no row that only lingers.
    std::int64_t total_rows() const { return sheet()->lines(SheetPart::Rows).copies(); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    /// These two only ask. The outcome comes as a new sheet.
    bool setData(const QModelIndex& index, const QVariant& value, int role = Qt::EditRole) override;
    void sort(int column, Qt::SortOrder order = Qt::AscendingOrder) override;

signals:
    void sort_requested(std::optional<tideline::widgets::SortKey> key);
    void edit_requested(const tideline::widgets::Line& line, int column,
                        const std::optional<std::string>& value);

private:
    QVariant alignment(int column) const;
    QString display_text(const std::optional<std::string>& value, int column) const;
    void find_days();

    Grid grid_;
    bool editable_ = false;
    std::vector<bool> has_times_of_day_;  ///< By column. Until one is seen, timestamps are shown as days.
};

/// "×1,000", or nothing for a single row.
QString format_copies(std::int64_t copies);

}  // namespace tideline::widgets
