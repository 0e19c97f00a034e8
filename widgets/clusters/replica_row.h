#pragma once

#include "parts/labels.h"
#include "tideline/overview.h"

class QProgressBar;

namespace tideline::widgets {

class Segments;

/// One replica: its size to change, how far it has built its state, its memory, and a button to drop it.
class ReplicaRow : public QWidget {
    Q_OBJECT

public:
    ReplicaRow(const std::string& cluster, const std::string& name);

    void show_state(const api::Replica& replica);

signals:
    void statement_requested(const std::string& sql);

private:
    api::Replica replica_;
    Segments* sizes_;
    QProgressBar *hydration_, *memory_;
    Readout* hydration_text_ = new Readout(ui_font(12), Ink::Muted);
    Readout* memory_text_ = new Readout(ui_font(12), Ink::Muted);
};

}  // namespace tideline::widgets
