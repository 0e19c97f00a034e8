#pragma once

#include <QWidget>

namespace tideline::widgets {

/// Names on the left and values on the right. Unlike a form of labels, it lays nothing out when a value
/// ticks.
class FactList : public QWidget {
public:
    using Facts = std::vector<std::pair<QString, QString>>;

    FactList();

    QSize sizeHint() const override;
    const Facts& facts() const { return facts_; }
    void set_facts(Facts facts);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    int row_height() const;

    Facts facts_;
};

}  // namespace tideline::widgets
