apiVersion: v2
name: candor
description: The Candor server, as an API and a projector on your PostgreSQL
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.30.0-0'
