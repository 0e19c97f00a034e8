#pragma once

#include <QLineEdit>
#include <QListView>

#include "catalog/catalog_model.h"

namespace tideline::widgets {

/// The catalog and its filter.
class CatalogPanel : public QWidget {
    Q_OBJECT

public:
    CatalogPanel();

    CatalogModel& model() const { return *model_; }
    void select(api::Id object);

signals:
    void object_selected(tideline::api::Id object);
    void statement_requested(const std::string& sql);
    void result_requested(const std::string& sql, const QString& title);
    void definition_requested(tideline::api::Id object);
    /// On the selected object.
    void index_requested();
    void file_requested(tideline::api::Id source);
    /// Lets others add to an object's menu.
    void menu_opening(QMenu* menu, const tideline::api::Object& object);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// False unless the line is one that shows and hides partitions.
    bool toggle_partitions(const QModelIndex& index);
    void request_rows(const QModelIndex& index, const char* verb);
    void show_menu(const QPoint& position);
    void add_changes(QMenu& menu, const api::Object& object);
    void ask_to_drop(const api::Object& object);
    bool follow_key(int key);
    bool follow_click(const QPoint& point);

    CatalogModel* model_ = new CatalogModel(this);
    QLineEdit* filter_;
    QListView* list_ = new QListView;
};

}  // namespace tideline::widgets
