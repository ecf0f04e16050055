// The only dialogs: a host key, a password, a name, a file, a folder and a deletion. None of them
// blocks.
#pragma once

#include "core/session/connection.h"

#include <QWidget>

namespace latlab::app {

/// Passes the answer to the connection. The dialog closes if the connection attempt ends.
void askUser(QWidget* parent, Connection& connection, const Question& question);

/// The name is passed on as it was typed.
void askForName(QWidget* parent, const QString& title, const QString& text, const QString& proposal,
                std::function<void(const std::string&)> chosen);

void askForFolder(QWidget* parent, const QString& title,
                  const std::function<void(const QString&)>& chosen);

/// The filter is such as "Courses (*.latcourse)".
void askForFile(QWidget* parent, const QString& title, const QString& filter,
                const std::function<void(const QString&)>& chosen);
/// A name without an extension gets the first one of the chosen filter. Filters are joined by ";;".
void askWhereToSave(QWidget* parent, const QString& title, const QString& proposal,
                    const QString& filters, const std::function<void(const QString&)>& chosen);

void confirmDeletion(QWidget* parent, const QString& text, std::function<void()> confirmed);
/// Asks before any other action that cannot be undone.
void confirmLoss(QWidget* parent, const QString& title, const QString& text, const QString& yes,
                 std::function<void()> confirmed);

} // namespace latlab::app
