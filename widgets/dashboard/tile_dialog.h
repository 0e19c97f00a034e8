#pragma once

#include <QDialog>
#include <QTimer>

#include "dashboard/tile_pacer.h"

class QLineEdit;
class QPushButton;

namespace tideline::widgets {

class ChartControls;
class Segments;
class SqlEditor;

/// Says what a tile shows, beside the tile itself as it would be.
class TileDialog : public QDialog {
    Q_OBJECT

public:
    TileDialog(PanelContext& context, const Tile& tile, QWidget* parent);
    ~TileDialog() override;

    /// With a title, even if none was typed.
    Tile tile() const;
    TilePacer& pacer() { return pacer_; }
    TileView& preview() const { return *preview_; }

private:
    QString typed_query() const;
    void follow_fields();
    void follow_preview();

    Tile tile_;
    QString own_title_ = tr("Untitled");
    bool is_chart_chosen_ = false;
    TilePacer pacer_;
    QLineEdit *title_, *caption_;
    SqlEditor* query_;
    Segments* kind_;
    ChartControls* controls_;
    TileView* preview_;
    QPushButton* accept_ = nullptr;
    QTimer typing_;
};

}  // namespace tideline::widgets
