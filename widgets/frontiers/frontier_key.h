#pragma once

#include <QWidget>

namespace tideline::widgets {

/// Says what the patterns of a lane mean.
class FrontierKey final : public QWidget {
public:
    FrontierKey();

    QSize sizeHint() const override;
    /// Short of room, it leaves out its last items.
    QSize minimumSizeHint() const override { return {}; }

protected:
    void paintEvent(QPaintEvent* event) override;
};

}  // namespace tideline::widgets
