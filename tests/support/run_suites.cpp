#include <QCoreApplication>

#include "support/suites.h"

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    return tideline::testing::run_suite(argc, argv);
}
