# This file makes the folder one workspace, so that any file in it can be checked alone.
version: 1
