#pragma once

#include <QScrollArea>

#include "dashboard/tile_pacer.h"

namespace tideline::widgets {

/// A dashboard's tiles, which the mouse and the keys move and resize. Twelve rows fill it, and more scroll.
class TileGrid : public QScrollArea {
    Q_OBJECT

public:
    explicit TileGrid(PanelContext& context);
    ~TileGrid() override;

    const std::vector<TileView*>& views() const { return views_; }
    TilePacer& pacer() { return pacer_; }
    std::vector<Tile> tiles() const;

    void set_tiles(const std::vector<Tile>& tiles);
    /// In the first place that is free, unless it has one.
    TileView& add(Tile tile);
    void remove(TileView& view);
    void toggle_maximized(TileView& view);
    /// Of every tile, in sight or not.
    Picture picture() const;

signals:
    void tile_added(tideline::widgets::TileView* view);
    void changed();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    struct Drag {
        TileView* view;
        bool resizes;
        QPoint start;  ///< On the screen.
        std::vector<Tile> before;
    };

    bool follow_mouse(TileView& view, bool resizes, const QMouseEvent& event);
    bool follow_key(TileView& view, const QKeyEvent& event);
    void move_tile(std::vector<Tile> tiles, const TileView& view, QPoint cells, bool resizes);
    void take_places(const std::vector<Tile>& tiles);
    QSizeF cell_size() const;
    void lay_out();

    PanelContext& context_;
    TilePacer pacer_;
    QWidget* board_ = new QWidget;
    std::vector<TileView*> views_;
    QPointer<TileView> maximized_;
    std::optional<Drag> drag_;
};

}  // namespace tideline::widgets
