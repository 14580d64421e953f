#!/bin/sh
# Tells packages not to start their daemons: in a sandbox, a daemon is a service.
exit 101
