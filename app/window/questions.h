// The only dialogs: a host key, a password, a name, a folder and a deletion. None of them blocks.
#pragma once

#include "core/lab/connection.h"

#include <QWidget>

namespace latlab::app {

/// Passes the answer to the connection, or goes away if that stops connecting.
void askUser(QWidget* parent, Connection& connection, const Question& question);

/// The name is passed on as it was typed.
void askForName(QWidget* parent, const QString& title, const QString& text, const QString& proposal,
                std::function<void(const std::string&)> named);

void askForFolder(QWidget* parent, const QString& title,
                  const std::function<void(const QString&)>& chosen);

/// Asks before something is deleted.
void confirmDeletion(QWidget* parent, const QString& text, std::function<void()> confirmed);
/// The same for anything else that cannot be undone.
void confirmLoss(QWidget* parent, const QString& title, const QString& text, const QString& yes,
                 std::function<void()> confirmed);

} // namespace latlab::app
