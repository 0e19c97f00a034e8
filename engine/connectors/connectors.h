// `prepare_source` for each kind of connector. Each is defined in its own folder.
#pragma once

#include "connectors/source.h"

namespace tideline::connectors {

PreparedSource prepare_connector(const sql::ast::FileConnector& file, const sql::ast::CreateSource& statement,
                                 const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::KafkaConnector& kafka,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::S3Connector& s3, const sql::ast::CreateSource& statement,
                                 const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::KinesisConnector& kinesis,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::PubNubConnector& pubnub,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::SqliteConnector& sqlite,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::GeneratorConnector& generator,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::PostgresConnector& connector,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation);
PreparedSource prepare_connector(const sql::ast::ManualConnector& manual,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation);

/// Applies any WATERMARK, RETAIN ROWS and TIMESTAMP BY to a source that its connector has prepared.
void add_event_time(const sql::ast::CreateSource& statement, PreparedSource& prepared);

}  // namespace tideline::connectors
