#include "catalog/catalog_panel.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QMenu>

#include "bridge/sql_text.h"
#include "catalog/catalog_delegate.h"
#include "parts/controls.h"

namespace tideline::widgets {

namespace {

constexpr const char* kSubscribeTo = "SUBSCRIBE ";
constexpr const char* kSelectFrom = "SELECT * FROM ";

bool has_rows(const api::Object* object) {
    return object && !object->columns.empty();
}

}  // namespace

CatalogPanel::CatalogPanel() : filter_(make_line_edit(tr("Filter objects"))) {
    setFocusProxy(filter_);
    setMinimumWidth(170);  // Any less, and a badge would cover its name.
    list_->setAccessibleName(tr("Catalog"));
    list_->setModel(model_);
    list_->setItemDelegate(new CatalogDelegate(*model_, this));
    list_->setVerticalScrollMode(QListView::ScrollPerPixel);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setContextMenuPolicy(Qt::CustomContextMenu);
    list_->viewport()->setAttribute(Qt::WA_Hover);

    auto* filter_row = new QHBoxLayout;
    filter_row->setContentsMargins(9, 0, 9, 0);
    filter_row->addWidget(filter_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(filter_row);
    layout->addWidget(list_);

    connect(filter_, &QLineEdit::textChanged, model_, &CatalogModel::set_filter);
    connect(list_, &QListView::activated, this,
            [this](const QModelIndex& index) { request_rows(index, kSubscribeTo); });
    connect(list_, &QListView::clicked, this, &CatalogPanel::toggle_partitions);
    list_->installEventFilter(this);
    connect(list_, &QListView::customContextMenuRequested, this, &CatalogPanel::show_menu);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& now) {
                const QModelIndex index = now.indexes().value(0);
                if (const auto id = index.isValid() ? model_->entry(index).object : std::nullopt)
                    emit object_selected(*id);
            });
}

void CatalogPanel::select(api::Id object) {
    model_->reveal(object);
    list_->setCurrentIndex(model_->index_of(object));
}

bool CatalogPanel::toggle_partitions(const QModelIndex& index) {
    const auto table = index.isValid() ? model_->entry(index).partitions_of : std::nullopt;
    if (table) model_->toggle_partitions(*table);
    return table.has_value();
}

/// The list's `activated` will not serve for keys, since it also follows a click, which has toggled already.
bool CatalogPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress) return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    return (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) &&
           toggle_partitions(list_->currentIndex());
}

void CatalogPanel::request_rows(const QModelIndex& index, const char* verb) {
    if (const api::Object* object = model_->object(index); has_rows(object))
        emit statement_requested(verb + sql_name(*object));
}

void CatalogPanel::show_menu(const QPoint& position) {
    const QPersistentModelIndex index = list_->indexAt(position);
    const api::Object* object = model_->object(index);
    const bool is_source =
        object != nullptr && object->kind == api::ObjectKind::Source && object->dependencies.empty();
    if (!has_rows(object) && !is_source) return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (has_rows(object)) {
        menu->addAction(tr("Subscribe"), this, [this, index] { request_rows(index, kSubscribeTo); });
        menu->addAction(tr("Select all rows"), this, [this, index] { request_rows(index, kSelectFrom); });
    }
    if (const api::Object* late =
            object->event_time ? find_object(model_->overview(), object->event_time->late) : nullptr) {
        menu->addAction(tr("Subscribe to its late rows"), this,
                        [this, sql = kSubscribeTo + sql_name(*late)] { emit statement_requested(sql); });
    }
    if (is_source) {
        const bool is_paused = object->status == "paused";
        menu->addAction(is_paused ? tr("Resume") : tr("Pause"), this,
                        [this, sql = "ALTER SOURCE " + sql_name(*object) +
                                     (is_paused ? " RESUME" : " PAUSE")] { emit statement_requested(sql); });
    }
    menu->popup(list_->viewport()->mapToGlobal(position));
}

}  // namespace tideline::widgets
