// Labels that never take their text for markup.
#pragma once

#include <QLabel>

#include "theme/theme.h"

namespace tideline::widgets {

QLabel* make_label(const QFont& font, Ink ink, const QString& text = {});
/// Wraps, can be selected, and never forces its panel to be wider.
QLabel* make_paragraph(const QFont& font, Ink ink, const QString& text = {});
void set_ink(QLabel& label, Ink ink);

/// A line of text that changes many times a second. A QLabel would have its window laid out again each time.
class Readout : public QWidget {
public:
    Readout(const QFont& font, Ink ink, Qt::Alignment alignment = Qt::AlignLeft);

    const QString& text() const { return text_; }
    void set_text(const QString& text);
    void set_ink(Ink ink);
    /// For text that seldom changes. Otherwise it asks for no width at all.
    void ask_for_its_width() { has_own_width_ = true; }
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString text_;
    Ink ink_;
    Qt::Alignment alignment_;
    bool has_own_width_ = false;
};

}  // namespace tideline::widgets
