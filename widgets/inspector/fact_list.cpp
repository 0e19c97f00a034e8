#include "inspector/fact_list.h"

#include <QPainter>

#include "theme/theme.h"

namespace tideline::widgets {

FactList::FactList() {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

QSize FactList::sizeHint() const {
    return {0, row_height() * static_cast<int>(facts_.size())};
}

void FactList::set_facts(Facts facts) {
    if (facts == facts_) return;
    if (facts.size() != facts_.size()) updateGeometry();
    facts_ = std::move(facts);
    QStringList spoken;
    for (const auto& [name, value] : facts_) spoken << name + ": " + value;
    setAccessibleName(spoken.join(", "));
    update();
}

void FactList::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QFontMetrics metrics = fontMetrics();
    QRect row(0, 0, width(), row_height());
    for (const auto& [name, value] : facts_) {
        const int spare = width() - metrics.horizontalAdvance(name) - 14;
        const QString shown_value =
            metrics.elidedText(value, Qt::ElideRight, std::max(spare, width() * 2 / 3));
        const int room = width() - metrics.horizontalAdvance(shown_value) - 12;
        painter.setPen(theme().muted);
        painter.drawText(row, Qt::AlignVCenter | Qt::TextSingleLine,
                         metrics.elidedText(name, Qt::ElideRight, room));
        painter.setPen(theme().text);
        painter.drawText(row, Qt::AlignRight | Qt::AlignVCenter | Qt::TextSingleLine, shown_value);
        row.translate(0, row.height());
    }
}

int FactList::row_height() const {
    return fontMetrics().height() + 6;
}

}  // namespace tideline::widgets
