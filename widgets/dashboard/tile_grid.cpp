#include "dashboard/tile_grid.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace tideline::widgets {
namespace {

constexpr int kTileGap = 8;
constexpr int kRowsInSight = 12;
constexpr double kLeastRowHeight = 38;

/// A tile's bottom right corner, by which it is resized.
class TileCorner final : public QWidget {
public:
    explicit TileCorner(QWidget* tile) : QWidget(tile) {
        setObjectName("corner");
        setFixedSize(14, 14);
        setCursor(Qt::SizeFDiagCursor);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(theme().outline);
        painter.drawLines({QLineF(3, 10, 10, 3), QLineF(7, 10, 10, 7)});
    }
};

QWidget* corner_of(const TileView& view) {
    return view.findChild<QWidget*>("corner", Qt::FindDirectChildrenOnly);
}

}  // namespace

TileGrid::TileGrid(PanelContext& context) : context_(context), pacer_(context) {
    setAccessibleName(tr("Tiles"));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setWidget(board_);
}

TileGrid::~TileGrid() {
    for (const TileView* view : std::exchange(views_, {})) delete view;  // Before the pacer, which they tell.
}

std::vector<Tile> TileGrid::tiles() const {
    std::vector<Tile> all;
    std::ranges::transform(views_, std::back_inserter(all), &TileView::tile);
    return all;
}

void TileGrid::set_tiles(const std::vector<Tile>& tiles) {
    drag_.reset();
    for (const TileView* view : std::exchange(views_, {})) delete view;
    for (const Tile& tile : tiles) add(tile);
    lay_out();
}

TileView& TileGrid::add(Tile tile) {
    if (tile.cells.isEmpty()) tile.cells = free_cells(tiles(), tile.usual_size());
    auto* view = views_.emplace_back(new TileView(context_, tile));
    view->setParent(board_);
    view->heading().setCursor(Qt::OpenHandCursor);
    for (QWidget* part : std::initializer_list<QWidget*>{view, &view->heading(), new TileCorner(view)})
        part->installEventFilter(this);
    pacer_.add(*view);
    // A new content would cover the corner.
    connect(&pacer_, &TilePacer::frame_shown, view, [view, corner = corner_of(*view)] {
        if (view->children().constLast() != corner) corner->raise();
    });
    connect(view, &TileView::fitted, this, &TileGrid::changed);
    maximized_.clear();
    lay_out();
    emit tile_added(view);
    emit changed();
    return *view;
}

void TileGrid::remove(TileView& view) {
    std::erase(views_, &view);
    view.hide();
    view.deleteLater();
    maximized_.clear();
    std::vector<Tile> rest = tiles();
    raise_tiles(rest);
    take_places(rest);
}

void TileGrid::toggle_maximized(TileView& view) {
    maximized_ = maximized_ ? nullptr : &view;
    lay_out();
}

Picture TileGrid::picture() const {
    const QRect used = board_->childrenRect().united({0, 0, 1, 1});
    return {{}, used.size() + QSize(2 * kTileGap, 2 * kTileGap), [this, used](QPainter& painter) {
                painter.fillRect(used.adjusted(0, 0, 2 * kTileGap, 2 * kTileGap), theme().window);
                for (const TileView* view : views_) {
                    if (view->isHidden()) continue;
                    painter.save();
                    painter.translate(view->pos() + QPoint(kTileGap, kTileGap));
                    view->picture().paint(painter);
                    painter.restore();
                }
            }};
}

bool TileGrid::eventFilter(QObject* watched, QEvent* event) {
    if (auto* view = qobject_cast<TileView*>(watched))
        return event->type() == QEvent::KeyPress && view->hasFocus() &&
               follow_key(*view, *static_cast<QKeyEvent*>(event));
    auto* view = qobject_cast<TileView*>(watched->parent());
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (view != nullptr && mouse != nullptr) return follow_mouse(*view, watched != &view->heading(), *mouse);
    return QScrollArea::eventFilter(watched, event);
}

void TileGrid::resizeEvent(QResizeEvent* event) {
    lay_out();
    QScrollArea::resizeEvent(event);
}

void TileGrid::showEvent(QShowEvent* /*event*/) {
    pacer_.set_in_sight(true);
}

void TileGrid::hideEvent(QHideEvent* /*event*/) {
    pacer_.set_in_sight(false);
}

bool TileGrid::follow_mouse(TileView& view, bool resizes, const QMouseEvent& event) {
    const QPoint point = event.globalPosition().toPoint();
    if (event.type() == QEvent::MouseButtonDblClick) {
        toggle_maximized(view);
    } else if (event.type() == QEvent::MouseButtonPress && event.button() == Qt::LeftButton && !maximized_) {
        drag_ = {&view, resizes, point, tiles()};
        view.setFocus();
    } else if (drag_) {
        const QPoint moved = point - drag_->start;
        move_tile(drag_->before, *drag_->view,
                  {qRound(moved.x() / cell_size().width()), qRound(moved.y() / cell_size().height())},
                  drag_->resizes);
        if (event.type() == QEvent::MouseButtonRelease) drag_.reset();
    } else {
        return false;
    }
    return true;
}

bool TileGrid::follow_key(TileView& view, const QKeyEvent& event) {
    const QPoint step(int{event.key() == Qt::Key_Right} - int{event.key() == Qt::Key_Left},
                      int{event.key() == Qt::Key_Down} - int{event.key() == Qt::Key_Up});
    if (step.isNull()) return false;
    // A tile that sinks too little to pass the one below it rises again.
    const QRect before = view.tile().cells;
    const std::vector<Tile> start = tiles();
    for (int distance = 1; distance <= 24 && view.tile().cells == before; ++distance)
        move_tile(start, view, step * distance, event.modifiers().testFlag(Qt::ShiftModifier));
    ensureWidgetVisible(&view);
    return true;
}

void TileGrid::move_tile(std::vector<Tile> tiles, const TileView& view, QPoint cells, bool resizes) {
    const std::size_t index = std::ranges::find(views_, &view) - views_.begin();
    if (tiles.size() != views_.size() || index == tiles.size()) return;
    const QRect before = tiles[index].cells;
    const int widening = std::min(cells.x(), kGridColumns - 1 - before.right());
    place_tile(tiles, index, resizes ? before.adjusted(0, 0, widening, cells.y()) : before.translated(cells));
    take_places(tiles);
}

void TileGrid::take_places(const std::vector<Tile>& tiles) {
    for (std::size_t index = 0; index < views_.size(); ++index) views_[index]->set_cells(tiles[index].cells);
    lay_out();
    emit changed();
}

/// With the gap after it.
QSizeF TileGrid::cell_size() const {
    const QSizeF room = viewport()->size() + QSize(kTileGap, kTileGap);
    return {room.width() / kGridColumns, std::max(room.height() / kRowsInSight, kLeastRowHeight)};
}

void TileGrid::lay_out() {
    const QSizeF cell = cell_size();
    int bottom = viewport()->height();
    for (TileView* view : views_) {
        const QRect cells = view->tile().cells;
        const auto corner = [&](int x, int y) {
            return QPoint(qRound(x * cell.width()), qRound(y * cell.height()));
        };
        const QRect place(corner(cells.x(), cells.y()),
                          corner(cells.right() + 1, cells.bottom() + 1) - QPoint(kTileGap + 1, kTileGap + 1));
        view->setGeometry(view == maximized_ ? viewport()->rect() : place);
        view->setVisible(!maximized_ || view == maximized_);
        corner_of(*view)->move(view->width() - 14, view->height() - 14);
        if (!maximized_) bottom = std::max(bottom, place.bottom() + 1);
    }
    board_->resize(viewport()->width(), bottom);
}

}  // namespace tideline::widgets
