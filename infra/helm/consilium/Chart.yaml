apiVersion: v2
name: consilium
description: Consilium's services, against a PostgreSQL and a Kafka that run elsewhere.
type: application
version: 0.1.0
appVersion: 0.1.0
