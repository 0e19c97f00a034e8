#include "results/result_table.h"

#include <QClipboard>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <numeric>

#include "results/result_cells.h"
#include "results/table_text.h"
#include "results/value_dialog.h"
#include "theme/theme.h"

namespace tideline::widgets {

namespace {

constexpr int kWidestColumn = 360;
/// Enough for the old value beside most that are updated.
constexpr int kMostSpareWidth = 44;
/// Qt follows each selected line through a layout change. Past this many, only the ends are followed.
constexpr int kMostLinesFollowed = 500;

}  // namespace

ResultTable::ResultTable(ResultModel& model) : model_(model), needed_widths_(model.columnCount()) {
    setAccessibleName(model.part() == SheetPart::Rows ? tr("Rows") : tr("Changes"));
    setEditTriggers(DoubleClicked | EditKeyPressed);
    setFont(code_font(13));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setVerticalScrollMode(ScrollPerItem);
    setHorizontalScrollMode(ScrollPerPixel);
    setItemDelegate(new CellDelegate(model, this));
    setHorizontalHeader(new ColumnHeader(this));
    setVerticalHeader(new Gutter(model, this));

    // The order matters: these two enclose what the selection model and the headers do with a change.
    connect(&model, &ResultModel::layoutAboutToBeChanged, this, &ResultTable::remember_place);
    setModel(&model);
    connect(&model, &ResultModel::layoutChanged, this, &ResultTable::restore_place);
    connect(this, &ResultTable::doubleClicked, this, [this](const QModelIndex& index) {
        if (!index.flags().testFlag(Qt::ItemIsEditable)) inspect(index);
    });
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &ResultTable::fit_columns);

    QHeaderView* header = horizontalHeader();
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorClearable(true);
    setSortingEnabled(model.part() == SheetPart::Rows);
    connect(header, &QHeaderView::sectionResized, this, [this] { user_sized_ |= !fitting_; });
}

void ResultTable::set_large(bool is_large) {
    const int padding = verticalHeader()->defaultSectionSize() - fontMetrics().height();
    setFont(code_font(is_large ? 17 : 13));
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + padding);
    horizontalHeader()->headerDataChanged(Qt::Horizontal, 0, model_.columnCount() - 1);
    updateGeometries();
    std::ranges::fill(needed_widths_, 0);
    fit_columns();
}

void ResultTable::set_placeholder(const QString& text) {
    if (std::exchange(placeholder_, text) != text) viewport()->update();
}

void ResultTable::copy(bool with_header) {
    constexpr std::int64_t kMostCellsCopiedAtOnce = 5000;
    std::vector<QRect> blocks;
    for (const QItemSelectionRange& range : selectionModel()->selection())
        blocks.emplace_back(range.left(), range.top(), range.width(), range.height());
    if (blocks.empty()) blocks.emplace_back(0, 0, model_.columnCount(), model_.rowCount());
    std::int64_t cells = 0;
    for (const QRect& block : blocks) cells += std::int64_t{block.width()} * block.height();

    const auto write = [grid = model_.grid(), blocks, with_header] {
        return copied_text(grid, blocks, with_header);
    };
    const auto finish = [this](const QString& text) {
        copying_.abandon();
        QGuiApplication::clipboard()->setText(text);
        unsetCursor();
    };
    if (cells <= kMostCellsCopiedAtOnce) return finish(write());
    setCursor(Qt::BusyCursor);
    copying_.run(write, finish);
}

void ResultTable::inspect(const QModelIndex& index) {
    if (!index.isValid()) return;
    const Grid& grid = model_.grid();
    (new ValueDialog(grid.column(index.column()), grid.cell(index.row(), index.column()), window()))->show();
}

void ResultTable::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Space && event->modifiers() == Qt::NoModifier)
        inspect(currentIndex());
    else
        QTableView::keyPressEvent(event);
}

void ResultTable::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model_.rowCount() > 0) return;
    QPainter painter(viewport());
    painter.setFont(ui_font(qRound(font().pointSizeF() * 14 / code_font(13).pointSizeF())));
    painter.setPen(theme().muted);
    painter.drawText(viewport()->rect().adjusted(0, 0, -verticalHeader()->width(), 0),
                     Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
}

void ResultTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fit_columns();
}

void ResultTable::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setFont(ui_font());
    menu->addAction(tr("Copy"), QKeySequence::Copy, this, [this] { copy(false); });
    menu->addAction(tr("Copy with column names"), this, [this] { copy(true); });
    menu->addAction(tr("Select all"), QKeySequence::SelectAll, this, &ResultTable::selectAll);
    if (const QModelIndex index =
            event->reason() == QContextMenuEvent::Mouse ? indexAt(event->pos()) : currentIndex();
        index.isValid()) {
        menu->addSeparator();
        menu->addAction(tr("Inspect the value"), Qt::Key_Space, this,
                        [this, cell = QPersistentModelIndex(index)] { inspect(cell); });
        emit menu_opening(menu, index);
    }
    menu->addActions(actions());
    menu->popup(event->globalPos());
}

void ResultTable::remember_place() {
    // At the very top, the view stays there, so that new first rows are seen.
    if (const auto [top, bottom] = visible_lines(); top > 0) {
        const int current = currentIndex().row();
        if (current >= top && current <= bottom) anchors_.push_back({currentIndex(), current - top});
        for (int line = top; line <= bottom; ++line) anchors_.push_back({model_.index(line, 0), line - top});
    }

    const QItemSelection selection = selectionModel()->selection();
    all_selected_ = selection.size() == 1 && selection[0].height() == model_.rowCount() &&
                    selection[0].width() == model_.columnCount() && model_.rowCount() > 1;
    const auto is_large = [](const QItemSelectionRange& range) {
        return range.height() > kMostLinesFollowed;
    };
    if (all_selected_ || std::ranges::any_of(selection, is_large)) {
        large_selection_ = selection;
        clearSelection();
    }
}

void ResultTable::restore_place() {
    updateGeometries();
    const auto anchor =
        std::ranges::find_if(anchors_, [](const ScrollAnchor& a) { return a.index.isValid(); });
    if (anchor != anchors_.end()) verticalScrollBar()->setValue(anchor->index.row() - anchor->lines_from_top);
    anchors_.clear();

    if (all_selected_)
        selectAll();
    else
        for (const QItemSelectionRange& range : std::as_const(large_selection_))
            selectionModel()->select(QItemSelection(range.topLeft(), range.bottomRight()),
                                     QItemSelectionModel::Select);
    large_selection_.clear();
    fit_columns();
}

/// Columns widen for what comes on screen and never narrow, so that a busy table holds still.
void ResultTable::fit_columns() {
    if (user_sized_ || fitting_ || needed_widths_.empty() || !isVisible()) return;
    const QScopedValueRollback guard(fitting_, true);
    const auto [top, bottom] = visible_lines();
    for (int column = 0; column < model_.columnCount(); ++column) {
        int& needed = needed_widths_[column];
        if (needed == 0) needed = horizontalHeader()->sectionSizeHint(column);
        // Text that has the table to itself, such as a plan, may take all of it.
        const int widest =
            model_.columnCount() == 1 ? std::max(viewport()->width(), kWidestColumn) : kWidestColumn;
        const bool on_screen = columnViewportPosition(column) < viewport()->width();
        const int last = on_screen ? bottom : std::min(top + 3, bottom);
        for (int line = top; line <= last; ++line)
            needed = std::max(needed, std::min(sizeHintForIndex(model_.index(line, column)).width(), widest));
    }
    int spare = std::max(viewport()->width() - std::reduce(needed_widths_.begin(), needed_widths_.end()), 0);
    for (int column = 0; column < model_.columnCount(); ++column) {
        const int share =
            std::min(spare / (model_.columnCount() - column), fills_width_ ? spare : kMostSpareWidth);
        setColumnWidth(column, needed_widths_[column] + share);
        spare -= share;
    }
}

std::pair<int, int> ResultTable::visible_lines() const {
    const int top = verticalScrollBar()->value();
    const int fitting = viewport()->height() / verticalHeader()->defaultSectionSize();
    return {top, std::min(top + fitting, model_.rowCount() - 1)};
}

}  // namespace tideline::widgets
