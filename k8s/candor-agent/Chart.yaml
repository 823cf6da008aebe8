apiVersion: v2
name: candor-agent
description: The Candor agent, which reports one cluster to a Candor server
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
