#include "dashboard/tile_dialog.h"

#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScreen>
#include <QToolButton>

#include "chart/chart_controls.h"
#include "editor/sql_editor.h"
#include "editor/typing_help.h"
#include "parts/card.h"
#include "parts/controls.h"
#include "results/result_title.h"

namespace tideline::widgets {

TileDialog::TileDialog(PanelContext& context, const Tile& tile, QWidget* parent)
    : QDialog(parent),
      tile_(tile),
      pacer_(context),
      title_(make_line_edit(tr("Title"))),
      caption_(make_line_edit(tr("Words beside the number"))),
      query_(new SqlEditor(tile.query)),
      kind_(new Segments({tr("Table"), tr("Number"), tr("Chart"), tr("Event time")})),
      controls_(new ChartControls),
      preview_(new TileView(context, tile)) {
    is_chart_chosen_ = tile.chart.is_chosen();
    setWindowTitle(tile.cells.isEmpty() ? tr("New tile") : tr("Edit the tile"));
    setAttribute(Qt::WA_DeleteOnClose);
    title_->setText(tile.title);
    caption_->setText(tile.caption);
    kind_->set_current(static_cast<int>(tile.kind));
    query_->setAccessibleName(tr("Query"));
    query_->setMinimumHeight(90);
    auto* help = new TypingHelp(context);
    help->setParent(this);
    help->complete_in(*query_);
    preview_->menu_chip().hide();
    preview_->setFocusPolicy(Qt::NoFocus);
    pacer_.add(*preview_);
    pacer_.set_in_sight(true);

    QDialogButtonBox* buttons = make_dialog_buttons(*this);
    accept_ =
        buttons->addButton(tile.cells.isEmpty() ? tr("&Add") : tr("&Keep"), QDialogButtonBox::AcceptRole);
    accept_->setDefault(true);

    auto* fields = new QVBoxLayout;
    QLabel* prompt =
        make_label(ui_font(13), Ink::Muted, tr("A query, or the name of a table, source or view"));
    for (QWidget* field : std::initializer_list<QWidget*>{title_, kind_, prompt, query_, controls_, caption_})
        fields->addWidget(field, int{field == query_});
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(16, 14, 16, 14);
    layout->setSpacing(12);
    layout->addLayout(fields, 0, 0);
    layout->addWidget(preview_, 0, 1);
    layout->addWidget(buttons, 1, 0, 1, 2);
    for (const int column : {0, 1}) layout->setColumnStretch(column, 1);
    resize(QSize(1040, 440).boundedTo(screen()->availableSize()));

    typing_.setSingleShot(true);
    typing_.setInterval(std::chrono::milliseconds(350));
    connect(&typing_, &QTimer::timeout, this, &TileDialog::follow_fields);
    connect(query_, &SqlEditor::textChanged, this, [this] {
        accept_->setEnabled(!typed_query().isEmpty());
        typing_.start();
    });
    connect(kind_, &Segments::chosen, this, &TileDialog::follow_fields);
    for (const QLineEdit* field : {title_, caption_})
        connect(field, &QLineEdit::textChanged, this, &TileDialog::follow_fields);
    connect(controls_, &ChartControls::changed, this, [this](const ChartSpec& spec) {
        tile_.chart = spec;
        is_chart_chosen_ = true;
        follow_fields();
    });
    connect(preview_, &TileView::fitted, this, &TileDialog::follow_preview);
    follow_fields();
    query_->setFocus();
}

TileDialog::~TileDialog() {
    delete preview_;  // Before the pacer, which it tells.
}

Tile TileDialog::tile() const {
    Tile tile = tile_;
    tile.kind = static_cast<Tile::Kind>(kind_->current());
    tile.query = typed_query();
    tile.title = title_->text().trimmed().isEmpty() ? own_title_ : title_->text().trimmed();
    tile.caption = caption_->text().trimmed();
    // A suggestion for one query or kind is no choice for the next.
    if (!is_chart_chosen_ && (tile.query != tile_.query || tile.kind != tile_.kind)) tile.chart = {};
    return tile;
}

/// Empty unless the text is one query, or a name.
QString TileDialog::typed_query() const {
    const std::string_view text = query_->bytes();
    const std::vector<api::TextSpan> statements = api::split_statements(text);
    if (statements.size() != 1) return {};
    const std::string statement(text.substr(statements.front().offset, statements.front().length));
    const std::string query = api::query_of(statement);
    return QString::fromStdString(
        query.empty() && api::split_tokens(statement).size() <= 3 ? "SELECT * FROM " + statement : query);
}

void TileDialog::follow_fields() {
    tile_ = tile();
    accept_->setEnabled(!tile_.query.isEmpty());
    controls_->setVisible(tile_.kind == Tile::Kind::Chart || tile_.kind == Tile::Kind::Number);
    controls_->set_single(tile_.kind == Tile::Kind::Number);
    caption_->setVisible(tile_.kind == Tile::Kind::Number);
    preview_->set_tile(tile_);
}

void TileDialog::follow_preview() {
    const api::Started& result = preview_->feed().source()->result();
    tile_.chart = preview_->tile().chart;
    own_title_ = result_title(Statement(tile_.query.toStdString()), result);
    const QSignalBlocker quiet(controls_);
    controls_->show_spec(tile_.chart, result);
    tile_.title = tile().title;
    preview_->set_tile(tile_);
}

}  // namespace tideline::widgets
