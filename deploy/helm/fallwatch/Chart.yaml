apiVersion: v2
name: fallwatch
description: Fall detection for care facilities' cameras, with several APIs and workers on one PostgreSQL
type: application
version: 0.2.0-dev0
appVersion: 0.2.0.dev0
kubeVersion: ">=1.27.0-0"
