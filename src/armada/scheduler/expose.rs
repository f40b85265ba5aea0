//! The Services and Ingresses of a job, named as Armada names them.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use prost::Message;

use super::{
    job_file::{IngressItem, ServiceItem, ServiceType},
    specs::{
        Backend, BackendPort, HttpPath, HttpPaths, IngressRule, IngressRuleValue, IngressSpec,
        IngressTls, PodSpec, ServiceBackend, ServicePort, ServiceSpec,
    },
};
use crate::armada::messages::proto::{KubernetesObject, ObjectMeta, kubernetes_object::Object};

/// All about a job's Services and Ingresses that does not depend on its id.
#[derive(Clone, Debug, Default)]
pub struct Exposure {
    services: Vec<Service>,
    ingresses: Vec<Ingress>,
}

#[derive(Clone, Debug)]
struct Service {
    custom_name: Option<String>,
    spec: ServiceSpec,
}

#[derive(Clone, Debug)]
struct Ingress {
    /// An index into the services.
    service: usize,
    ports: Vec<ServicePort>,
    item: IngressItem,
}

impl Exposure {
    pub fn plan(
        pod: &PodSpec,
        services: &[ServiceItem],
        ingresses: &[IngressItem],
    ) -> anyhow::Result<Self> {
        let mut plan = Self::default();
        for (index, item) in services.iter().enumerate() {
            let ports =
                find_ports(pod, &item.ports).with_context(|| format!("services[{index}].ports"))?;
            let spec = match item.kind {
                ServiceType::NodePort => service_spec(ports, "NodePort", true),
                ServiceType::Headless => service_spec(ports, "ClusterIP", false),
            };
            plan.services.push(Service {
                custom_name: Some(item.name.clone()).filter(|it| !it.is_empty()),
                spec,
            });
        }
        for (index, item) in ingresses.iter().enumerate() {
            let ports =
                find_ports(pod, &item.ports).with_context(|| format!("ingress[{index}].ports"))?;
            let serves_all =
                |service: &Service| ports.iter().all(|port| service.spec.ports.contains(port));
            let service = plan.services.iter().position(serves_all).unwrap_or_else(|| {
                let spec = service_spec(ports.clone(), "ClusterIP", item.use_cluster_ip);
                plan.services.push(Service { custom_name: None, spec });
                plan.services.len() - 1
            });
            plan.ingresses.push(Ingress { service, ports, item: item.clone() });
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.services.is_empty()
    }

    pub fn objects(&self, job_id: &str, namespace: &str) -> Vec<KubernetesObject> {
        let object = |name, annotations, object| KubernetesObject {
            object_meta: Some(ObjectMeta {
                name,
                namespace: namespace.to_owned(),
                annotations,
                ..Default::default()
            }),
            object: Some(object),
        };
        let services = self.services.iter().enumerate().map(|(index, service)| {
            let spec = Object::Service(service.spec.encode_to_vec().into());
            object(self.service_name(index, job_id), BTreeMap::new(), spec)
        });
        let ingresses = self.ingresses.iter().enumerate().map(|(index, ingress)| {
            let spec = ingress.spec(&self.service_name(ingress.service, job_id), job_id, namespace);
            let name = format!("armada-{job_id}-0-ingress-{index}");
            object(
                name,
                ingress.item.annotations.clone(),
                Object::Ingress(spec.encode_to_vec().into()),
            )
        });
        services.chain(ingresses).collect()
    }

    fn service_name(&self, index: usize, job_id: &str) -> String {
        self.services.get(index).and_then(|service| service.custom_name.clone()).unwrap_or_else(
            || {
                let number =
                    self.services.iter().take(index).filter(|it| it.custom_name.is_none()).count();
                format!("armada-{job_id}-0-service-{number}")
            },
        )
    }
}

impl Ingress {
    /// Hosts and the default secret name are left open-ended: the executor appends its cluster's suffixes.
    fn spec(&self, service: &str, job_id: &str, namespace: &str) -> IngressSpec {
        let rule = |port: &ServicePort| {
            let service = ServiceBackend {
                name: service.to_owned(),
                port: Some(BackendPort { number: port.port }),
            };
            let backend = Some(Backend { service: Some(service) });
            let paths =
                vec![HttpPath { path: "/".to_owned(), path_type: "Prefix".to_owned(), backend }];
            IngressRule {
                host: format!("{}-armada-{job_id}-0.{namespace}.", port.name),
                value: Some(IngressRuleValue { http: Some(HttpPaths { paths }) }),
            }
        };
        let rules: Vec<_> = self.ports.iter().map(rule).collect();
        let tls = self.item.tls_enabled.then(|| IngressTls {
            hosts: rules.iter().map(|rule| rule.host.clone()).collect(),
            secret_name: match self.item.cert_name.as_str() {
                "" => format!("{namespace}-"),
                name => name.to_owned(),
            },
        });
        IngressSpec { tls: tls.into_iter().collect(), rules }
    }
}

fn service_spec(ports: Vec<ServicePort>, kind: &str, has_address: bool) -> ServiceSpec {
    ServiceSpec {
        ports,
        r#type: kind.to_owned(),
        cluster_ip: if has_address { "" } else { "None" }.to_owned(),
    }
}

fn find_ports(pod: &PodSpec, wanted: &[u16]) -> anyhow::Result<Vec<ServicePort>> {
    ensure!(!wanted.is_empty(), "no port is listed");
    let sidecars =
        pod.init_containers.iter().filter(|container| container.restart_policy == "Always");
    let mut found = Vec::new();
    for container in pod.containers.iter().chain(sidecars) {
        for port in container.ports.iter().filter(|port| port.host_port == 0) {
            if wanted.iter().any(|&number| i32::from(number) == port.container_port) {
                let name = format!("{}-{}", container.name, port.container_port);
                found.push(ServicePort {
                    name,
                    protocol: port.protocol.clone(),
                    port: port.container_port,
                });
            }
        }
    }
    for &number in wanted {
        let declared = found.iter().any(|port| port.port == i32::from(number));
        ensure!(declared, "no container declares containerPort {number} (without a hostPort)");
    }
    Ok(found)
}
