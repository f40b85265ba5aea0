apiVersion: v2
name: slipway
description: An executor for the Armada batch scheduler that hands back jobs which failed before they began
type: application
version: 0.2.0
appVersion: 0.2.0
