//! Private, throw-away Kubernetes clusters.
