#include "chart/chart_controls.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

#include "parts/card.h"
#include "parts/controls.h"
#include "parts/labels.h"

namespace tideline::widgets {

ChartControls::ChartControls()
    : kind_(new Segments({tr("Line"), tr("Area"), tr("Bar"), tr("Scatter")})),
      aggregate_(make_combo(tr("Aggregate"))),
      x_(make_combo(tr("By"))),
      split_(make_combo(tr("Split by"))),
      values_(make_menu_chip(tr("Values"), [this](QMenu& menu) { fill_values(menu); })),
      places_(in_a_row({make_label(ui_font(13), Ink::Muted, tr("by")), x_,
                        make_label(ui_font(13), Ink::Muted, tr("split by")), split_})) {
    for (const QString& name : aggregate_names()) aggregate_->addItem(tr("%1 of").arg(name));
    aggregate_->setToolTip(tr("How the rows that share a mark are combined"));
    aggregate_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    for (QComboBox* box : {x_, split_}) box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    values_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    values_->setMinimumWidth(60);

    auto* first = new QHBoxLayout;
    first->addWidget(kind_);
    first->addWidget(aggregate_);
    first->addWidget(values_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(first);
    layout->addWidget(places_);

    connect(kind_, &Segments::chosen, this, [this](int kind) {
        change([&](ChartSpec& spec) { spec.kind = static_cast<ChartSpec::Kind>(kind); });
    });
    connect(aggregate_, &QComboBox::currentIndexChanged, this, [this](int aggregate) {
        change([&](ChartSpec& spec) { spec.aggregate = static_cast<ChartSpec::Aggregate>(aggregate); });
    });
    connect(x_, &QComboBox::currentIndexChanged, this,
            [this] { change([&](ChartSpec& spec) { spec.x = x_->currentData().toString(); }); });
    connect(split_, &QComboBox::currentIndexChanged, this,
            [this] { change([&](ChartSpec& spec) { spec.split = split_->currentData().toString(); }); });
}

void ChartControls::show_spec(const ChartSpec& spec, const api::Started& result) {
    const QSignalBlocker quiet_x(x_);
    const QSignalBlocker quiet_split(split_);
    spec_ = spec;
    numbers_.clear();
    x_->clear();
    split_->clear();
    if (result.subscription && !result.enveloped) x_->addItem(tr("virtual time"), QString());
    split_->addItem(tr("nothing"), QString());
    for (qsizetype place = 0; place < spec.columns.size(); ++place) {
        for (QComboBox* box : {x_, split_}) box->addItem(spec.columns[place], spec.columns[place]);
        if (row_columns(result).at(place).category == api::ResultColumn::Category::Number)
            numbers_ << spec.columns[place];
    }
    x_->setCurrentIndex(std::max(x_->findData(spec.x), 0));
    split_->setCurrentIndex(std::max(split_->findData(spec.split), 0));
    kind_->set_current(static_cast<int>(spec.kind));
    aggregate_->setCurrentIndex(static_cast<int>(spec.aggregate));
    show_choices();
}

void ChartControls::set_single(bool is_single) {
    is_single_ = is_single;
    kind_->setHidden(is_single);
    places_->setHidden(is_single);
    show_choices();
}

void ChartControls::fill_values(QMenu& menu) {
    add_choice(menu, tr("count of rows"), spec_.values.isEmpty(),
               [this] { change([](ChartSpec& spec) { spec.values.clear(); }); });
    for (const QString& name : std::as_const(numbers_)) {
        add_choice(menu, name, spec_.values.contains(name), [this, name] {
            change([&](ChartSpec& spec) {
                if (is_single_) spec.values.clear();
                if (!spec.values.removeOne(name)) spec.values << name;
            });
        });
    }
}

void ChartControls::change(const std::function<void(ChartSpec&)>& edit) {
    const ChartSpec before = spec_;
    edit(spec_);
    show_choices();
    if (spec_ != before) emit changed(spec_);
}

void ChartControls::show_choices() const {
    set_chip_choice(*values_, spec_.values.isEmpty() ? tr("count of rows") : spec_.values.join(", "));
    const bool is_each_row = spec_.kind == ChartSpec::Kind::Scatter && !spec_.x.isEmpty() && !is_single_;
    aggregate_->setHidden(spec_.values.isEmpty() || is_each_row);
}

}  // namespace tideline::widgets
