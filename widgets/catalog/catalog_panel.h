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
    /// The user wants to see an object's rows, or to pause or resume a source.
    void statement_requested(const std::string& sql);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// False unless the line is one that shows and hides partitions.
    bool toggle_partitions(const QModelIndex& index);
    void request_rows(const QModelIndex& index, const char* verb);
    void show_menu(const QPoint& position);

    CatalogModel* model_ = new CatalogModel(this);
    QLineEdit* filter_;
    QListView* list_ = new QListView;
};

}  // namespace tideline::widgets
