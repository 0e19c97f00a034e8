#include "catalog/catalog_panel.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QMenu>
#include <QMouseEvent>

#include "bridge/paths.h"
#include "bridge/sql_text.h"
#include "catalog/catalog_delegate.h"
#include "catalog/object_statements.h"
#include "parts/controls.h"
#include "parts/questions.h"
#include "theme/wording.h"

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
    list_->viewport()->installEventFilter(this);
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

bool CatalogPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::KeyPress) return follow_key(static_cast<QKeyEvent*>(event)->key());
    const bool is_click =
        event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    return is_click && watched == list_->viewport() && follow_click(static_cast<QMouseEvent*>(event)->pos());
}

/// The list's `activated` will not serve for keys, since it also follows a click, which has toggled already.
bool CatalogPanel::follow_key(int key) {
    const api::Object* object = model_->object(list_->currentIndex());
    if (object != nullptr && (key == Qt::Key_Left || key == Qt::Key_Right)) {
        model_->set_expanded(object->id, key == Qt::Key_Right);
        return true;
    }
    return (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) &&
           toggle_partitions(list_->currentIndex());
}

bool CatalogPanel::follow_click(const QPoint& point) {
    constexpr int kArrowWidth = 24;
    const QModelIndex index = list_->indexAt(point);
    if (point.x() >= kArrowWidth || !has_rows(model_->object(index))) return false;
    model_->set_expanded(model_->object(index)->id, !model_->entry(index).is_open);
    return true;
}

void CatalogPanel::request_rows(const QModelIndex& index, const char* verb) {
    if (const api::Object* object = model_->object(index); has_rows(object))
        emit statement_requested(verb + sql_name(*object));
}

void CatalogPanel::show_menu(const QPoint& position) {
    const QPersistentModelIndex index = list_->indexAt(position);
    const api::Object* object = model_->object(index);
    if (!index.isValid() || !model_->entry(index).object ||
        (object != nullptr && object->kind == api::ObjectKind::Subscription))
        return;
    list_->setCurrentIndex(index);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (has_rows(object)) {
        menu->addAction(tr("Subscribe"), this, [this, index] { request_rows(index, kSubscribeTo); });
        menu->addAction(tr("Select all rows"), this, [this, index] { request_rows(index, kSelectFrom); });
    }
    if (const api::Object* late = object != nullptr && object->event_time
                                      ? find_object(model_->overview(), object->event_time->late)
                                      : nullptr)
        menu->addAction(tr("Subscribe to its late rows"), this,
                        [this, sql = kSubscribeTo + sql_name(*late)] { emit statement_requested(sql); });
    if (has_rows(object)) {
        menu->addAction(
            tr("Profile its columns"), this,
            [this, sql = profile_statement(*object), title = tr("profile of %1").arg(display_name(*object))] {
                emit result_requested(sql, title);
            });
        menu->addSeparator();
    }
    if (object != nullptr) emit menu_opening(menu, *object);
    menu->addSeparator();
    menu->addAction(tr("Show the definition"), this,
                    [this, id = *model_->entry(index).object] { emit definition_requested(id); });
    if (object != nullptr) add_changes(*menu, *object);
    menu->popup(list_->viewport()->mapToGlobal(position));
}

/// The object is copied where it is needed later, since its overview will have gone.
void CatalogPanel::add_changes(QMenu& menu, const api::Object& object) {
    if (const std::string sql = explain_statement(object); !sql.empty())
        menu.addAction(tr("Explain"), this, [this, sql, title = tr("plan of %1").arg(display_name(object))] {
            emit result_requested(sql, title);
        });
    menu.addSeparator();
    if (has_rows(&object)) menu.addAction(tr("New index…"), this, &CatalogPanel::index_requested);
    if (object.kind == api::ObjectKind::Source && object.dependencies.empty()) {
        const bool is_paused = object.status == "paused";
        menu.addAction(is_paused ? tr("Resume") : tr("Pause"), this,
                       [this, sql = "ALTER SOURCE " + sql_name(object) + (is_paused ? " RESUME" : " PAUSE")] {
                           emit statement_requested(sql);
                       });
        if (!find_paths(object.definition).empty())
            menu.addAction(tr("Locate its file…"), this, [this, id = object.id] { emit file_requested(id); });
    }
    menu.addAction(tr("Rename…"), this, [this, object] {
        ask_for_text(this, tr("Rename %1").arg(display_name(object)), QString::fromStdString(object.name),
                     [this, object](const QString& name) {
                         emit statement_requested(rename_statement(object, name));
                     });
    });
    menu.addAction(tr("Drop…"), this, [this, object] { ask_to_drop(object); });
}

void CatalogPanel::ask_to_drop(const api::Object& object) {
    constexpr qsizetype kMostListed = 15;
    QStringList lines;
    for (const api::Object* dependent : dependents_of(model_->overview(), object))
        lines << "    " + format_kind(dependent->kind) + ' ' + display_name(*dependent);
    QString text = tr("Drop the %1 %2?").arg(format_kind(object.kind), display_name(object));
    if (object.kind == api::ObjectKind::Table) text += ' ' + tr("Its rows cannot be brought back.");
    if (!lines.isEmpty())
        text +=
            "\n\n" + tr("These depend on it, and go with it:") + '\n' + lines.mid(0, kMostListed).join('\n');
    if (lines.size() > kMostListed) text += "\n    " + tr("and %1 more").arg(lines.size() - kMostListed);
    ask_to_confirm(
        this, tr("Drop"), text, tr("Drop"),
        [this, sql = drop_statement(model_->overview(), object)] { emit statement_requested(sql); });
}

}  // namespace tideline::widgets
